#include "backends/cpu/assembly/mfma.hpp"

#include "backends/cpu/assembly/matrix_unit.hpp"
#include "backends/cpu/assembly/program.hpp"
#include "backends/cpu/grid.hpp"

namespace gemmlab::cpu {
namespace {

constexpr int kWaveLanes = 64;

// One instruction makes several products of side x side x depth, which AMD calls blocks.
struct MfmaShape {
  Format sum, a, b;
  int side = 0, depth = 0;

  static MfmaShape named(std::string_view name) {
    MfmaShape shape;
    int columns = 0, read = 0;
    const std::optional<Format> sum = Format::named(name.substr(0, 3));
    if (!sum || name.size() < 4 ||
        std::sscanf(&name[4], "%dx%dx%d%n", &shape.side, &columns, &shape.depth, &read) != 3)
      return {};
    std::vector<Format> inputs;
    for (const std::string_view part : parts_of(name.substr(4 + read), '_')) {
      if (const std::optional<Format> input = Format::named(part)) inputs.push_back(*input);
    }
    if (inputs.empty() || columns != shape.side) return {};
    return {*sum, inputs.front(), inputs.back(), shape.side, shape.depth};
  }
};

struct MfmaValues {
  Bits a, b;
};

// With blgp, lanes take the B of other lanes.
int source_of_b(int lane, int blgp) {
  if (blgp >= 4) return (blgp - 4) * 16 + lane % 16;
  return blgp == 0 ? lane : blgp == 3 ? (lane + 16) % kWaveLanes : (blgp - 1) * 32 + lane % 32;
}

// Lane (group * blocks + block) * side + line has some steps of one line of A, and of one of B.
void multiply_for_wave(const MfmaShape& shape, const MfmaOperands& operands, int blocks,
                       const Meeting& wave, MatrixUnit& unit) {
  const int side = shape.side, values = operands.input_bytes / shape.a.bytes();
  const bool shares = shape.sum.bits != 64;
  unit.start(side, side, shape.depth);
  for (int block = 0; block < blocks; ++block) {
    // With cbsz, each 2^cbsz blocks take the A of the one that abid names.
    const int block_of_a =
        shares ? (block >> operands.cbsz << operands.cbsz | operands.abid) % blocks : block;
    for (int group = 0; group * values < shape.depth; ++group) {
      for (int line = 0; line < side; ++line) {
        const int of_a = (group * blocks + block_of_a) * side + line;
        const int of_b =
            source_of_b((group * blocks + block) * side + line, shares ? operands.blgp & 7 : 0);
        unit.set_a(line, group * values, shape.a, &wave.at<MfmaValues>(of_a).a, values);
        unit.set_b(line, group * values, shape.b, &wave.at<MfmaValues>(of_b).b, values);
      }
    }
    unit.multiply(block);
  }
}

}  // namespace

bool try_mfma(const char* name, const MfmaOperands& operands, std::uintptr_t site) {
  // All lanes of a wave ask for the same one in turn.
  thread_local std::pair<const char*, MfmaShape> latest;
  if (latest.first != name) {
    thread_local std::map<const char*, MfmaShape> shapes;
    const auto [known, is_new] = shapes.try_emplace(name);
    if (is_new) known->second = MfmaShape::named(name);
    latest = *known;
  }
  const MfmaShape shape = latest.second;
  // The sizes are all powers of two, and shifts are much quicker than divisions.
  const auto over = [](int number, unsigned divisor) {
    return number >> std::countr_zero(divisor);
  };
  const int side = shape.side, sums = over(operands.sum_bytes, shape.sum.bytes());
  if (side == 0 || shape.sum.bits < 32 || (shape.sum.bits == 32 && sums % 4 != 0) ||
      operands.input_bytes > 8 || warpSize != kWaveLanes)
    return false;
  const int blocks = over(sums * kWaveLanes, side * side);
  if (shape.depth * blocks * side * shape.a.bytes() != kWaveLanes * operands.input_bytes)
    return false;

  const MfmaValues own{Format::bits_at(operands.a, operands.input_bytes),
                       Format::bits_at(operands.b, operands.input_bytes)};
  const Meeting wave = BlockRunner::running->meet(&own, sizeof own, kArrivingLanes, site);
  MatrixUnit& unit = MatrixUnit::own();
  const int lane = wave.lane;
  if (lane == std::countr_zero(wave.present))
    multiply_for_wave(shape, operands, blocks, wave, unit);

  if (shape.sum.bits == 64) {
    // The bits of blgp negate A, B and C here.
    const auto sign = [&](int bit) { return (operands.blgp >> bit & 1) != 0 ? -1 : 1; };
    for (int i = 0; i < sums; ++i) {
      double& sum = static_cast<double*>(operands.sums)[i];
      sum = sign(2) * sum +
            sign(0) * sign(1) *
                unit.at(4 * i + lane / 16, lane & (side - 1), side == 4 ? lane / 4 % blocks : 0);
    }
    return true;
  }
  // A lane's sums come in runs of four rows.
  const int in_block = over(sums, blocks), sharers = over(kWaveLanes, side);
  for (int first = 0; first < sums; first += 4) {
    const int block = side == 4 ? lane / 4 % blocks : over(first, in_block);
    const int row = side == 4 ? 0 : (first & (in_block - 1)) * sharers + over(lane, side) * 4;
    for (int i = 0; i < 4; ++i) {
      const double product = unit.at(row + i, lane & (side - 1), block);
      if (shape.sum.is_real()) {
        float& sum = static_cast<float*>(operands.sums)[first + i];
        sum = static_cast<float>(sum + product);
      } else {
        static_cast<unsigned*>(operands.sums)[first + i] += static_cast<std::int64_t>(product);
      }
    }
  }
  return true;
}

void run_mfma(const char* name, const MfmaOperands& operands) {
  if (try_mfma(name, operands, GEMMLAB_CALLER_)) return;
  BlockRunner::running->abandon(
      {.unsupported =
           std::string("mfma_") + name + " with vectors of these sizes, or on this architecture"});
}

}  // namespace gemmlab::cpu
