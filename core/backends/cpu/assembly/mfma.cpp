#include "backends/cpu/assembly/mfma.hpp"

#include "backends/cpu/assembly/numbers.hpp"
#include "backends/cpu/grid.hpp"

namespace gemmlab::cpu {
namespace {

constexpr int kWaveLanes = 64, kMostMfmaValues = 8;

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
    for (std::size_t start = 4 + read, end = 0; start < name.size(); start = end + 1) {
      end = std::min(name.find('_', start), name.size());
      if (const std::optional<Format> input = Format::named(name.substr(start, end - start)))
        inputs.push_back(*input);
    }
    if (inputs.empty() || columns != shape.side) return {};
    return {*sum, inputs.front(), inputs.back(), shape.side, shape.depth};
  }
};

struct MfmaValues {
  double a[kMostMfmaValues], b[kMostMfmaValues];
};

// With blgp, lanes take the B of other lanes.
int source_of_b(int lane, int blgp) {
  if (blgp >= 4) return (blgp - 4) * 16 + lane % 16;
  return blgp == 0 ? lane : blgp == 3 ? (lane + 16) % kWaveLanes : (blgp - 1) * 32 + lane % 32;
}

}  // namespace

// Lane (group * blocks + block) * side + line has `values` steps of one line of A, and of one of B.
bool try_mfma(const char* name, const MfmaOperands& operands, std::uintptr_t site) {
  thread_local std::unordered_map<const char*, MfmaShape> shapes;
  const auto [known, is_new] = shapes.try_emplace(name);
  if (is_new) known->second = MfmaShape::named(name);
  const MfmaShape shape = known->second;
  const int side = shape.side, values = operands.input_bytes / shape.a.bytes(),
            sums = operands.sum_bytes / shape.sum.bytes();
  if (side == 0 || values == 0 || values > kMostMfmaValues || warpSize != kWaveLanes) return false;
  const int blocks = sums * kWaveLanes / (side * side), groups = shape.depth / values;
  if (groups * blocks * side != kWaveLanes) return false;

  // In FP64, the bits of blgp negate A, B and C instead.
  const bool is_double = shape.sum.bits == 64;
  const auto sign = [&](int bit) { return is_double && (operands.blgp >> bit & 1) != 0 ? -1 : 1; };
  MfmaValues own{};
  for (int i = 0; i < values; ++i) {
    own.a[i] = sign(0) * shape.a.entry(operands.a, i);
    own.b[i] = sign(1) * shape.b.entry(operands.b, i);
  }
  const Meeting wave = BlockRunner::running->meet(&own, sizeof own, kArrivingLanes, site);
  const int lane = wave.lane, in_block = std::max(1, sums / blocks), sharers = kWaveLanes / side;
  for (int i = 0; i < sums; ++i) {
    const int block = side == 4 ? lane / 4 % blocks : i / in_block, at = i % in_block;
    const int row = is_double   ? 4 * i + lane / 16
                    : side == 4 ? i
                                : at / 4 * 4 * sharers + lane / side * 4 + at % 4;
    // With cbsz, each 2^cbsz blocks take the A of the one that abid names.
    const int block_of_a =
        is_double ? block : (block >> operands.cbsz << operands.cbsz | operands.abid) % blocks;
    double sum = sign(2) * shape.sum.entry(operands.sums, i);
    for (int group = 0; group < groups; ++group) {
      const double* left = wave.at<MfmaValues>((group * blocks + block_of_a) * side + row).a;
      const double* right =
          wave.at<MfmaValues>(source_of_b((group * blocks + block) * side + lane % side,
                                          is_double ? 0 : operands.blgp & 7))
              .b;
      for (int step = 0; step < values; ++step) sum += left[step] * right[step];
    }
    const Bits result = shape.sum.encoded_sum(sum);
    std::memcpy(static_cast<char*>(operands.sums) + i * shape.sum.bytes(), &result,
                shape.sum.bytes());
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
