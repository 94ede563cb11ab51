// The PTX instructions that a warp makes together: mma.sync, ldmatrix and their like, and shuffles.
// Below, g = lane / 4 and t = lane % 4.
#include "backends/cpu/assembly/step.hpp"

namespace gemmlab::cpu {
namespace {

// A lane's values of its lines of A and B. Each line is shared by four lanes, which have the same
// steps of k in A as in B.
template <class Real>
struct MmaOperands {
  static constexpr int kMost = 32 / sizeof(Real);
  Real a[2][kMost], b[kMost];
};

template <class Real>
void multiply_in(Step& step) {
  const Format of_d = step.format(0), of_a = step.format(1), of_b = step.format(2),
               of_c = step.format(3);
  const int halves = step.code.m / 8, steps = step.code.k / 4,
            in_register = std::max(1, 32 / of_a.bits);
  const auto has_values = [&](std::size_t index, int count, Format format) {
    return Step::items_of(step[index]).size() * std::max(32, format.bits) ==
           static_cast<std::size_t>(count) * format.bits;
  };
  if (step.code.n != 8 || halves > 2 || steps > MmaOperands<Real>::kMost ||
      !has_values(0, 2 * halves, of_d) || !has_values(1, halves * steps, of_a) ||
      !has_values(2, steps, of_b) || !has_values(3, 2 * halves, of_c))
    step.decline();
  // A's registers go to its upper and lower eight rows in turn.
  MmaOperands<Real> own{};
  for (int first = 0, index = 0; first < steps; first += in_register, ++index) {
    const auto unpack = [&](Real* to, Format format, const Argument& from) {
      const Bits bits = step.value(from);
      for (int i = 0; i < in_register; ++i)
        to[i] = static_cast<Real>(format.decoded(bits >> i * format.bits));
    };
    for (int half = 0; half < halves; ++half)
      unpack(&own.a[half][first], of_a, Step::items_of(step[1])[index * halves + half]);
    unpack(&own.b[first], of_b, Step::items_of(step[2])[index]);
  }
  const Meeting warp = step.meet_warp(own);
  const int first_lane = warp.lane - step.lane();
  // Value i of C and D is at row g + 8 (i / 2) and column 2t + i % 2.
  std::array<Bits, 4> results{};
  const int c_in_register = of_c.bits == 16 ? 2 : 1, d_in_register = of_d.bits == 16 ? 2 : 1;
  for (int i = 0; i < 2 * halves; ++i) {
    double sum = of_c.decoded(step.value_in(of_c, Step::items_of(step[3])[i / c_in_register]) >>
                              i % c_in_register * 16);
    for (int sharer = 0; sharer < 4; ++sharer) {
      const Real* row = warp.at<MmaOperands<Real>>(warp.lane / 4 * 4 + sharer).a[i / 2];
      const Real* column =
          warp.at<MmaOperands<Real>>(first_lane + (step.lane() % 4 * 2 + i % 2) * 4 + sharer).b;
      for (int at = 0; at < steps; ++at) sum += double{row[at]} * column[at];
    }
    results.at(i / d_in_register) |= of_d.cut(of_d.encoded_sum(sum, step.code.has("satfinite")))
                                     << i % d_in_register * 16;
  }
  for (std::size_t i = 0; const Argument& result : Step::items_of(step[0]))
    step.set(result, results.at(i++));
}

void multiply(Step& step) {
  if (!step.code.has("row") || !step.code.has("col")) step.decline();
  step.format(1).bits == 64 ? multiply_in<double>(step) : multiply_in<float>(step);
}

// Lane l gives the address of row l % 8 of matrix l / 8. In its register i it has entries (g, 2t)
// and (g, 2t + 1) of matrix i, or of that matrix's transpose.
using MatrixRow = std::array<std::uint16_t, 8>;

std::span<const Argument> matrix_registers(const Step& step, std::size_t index) {
  const std::span<const Argument> registers = Step::items_of(step[index]);
  if (step.code.m != 8 || step.code.n != 8 || step.format().bits != 16 || registers.size() > 4)
    step.decline();
  return registers;
}

MatrixRow* own_row(const Step& step, const Argument& address, Operation operation) {
  const Address pointer = step.pointer(address);
  step.require_alignment(pointer, sizeof(MatrixRow));
  return static_cast<MatrixRow*>(step.access(pointer, sizeof(MatrixRow), operation));
}

void load_matrices(Step& step) {
  const std::span<const Argument> registers = matrix_registers(step, 0);
  // A lane may read what another has just written.
  static_cast<void>(step.meet_warp(0));
  const bool has_row = step.lane() < static_cast<int>(8 * registers.size());
  const Meeting warp =
      step.meet_warp(has_row ? *own_row(step, step[1], Operation::kRead) : MatrixRow());
  const bool transposes = step.code.has("trans");
  for (int first = warp.lane - step.lane(); const Argument& result : registers) {
    const auto entry = [&](int g, int column) -> Bits {
      return transposes ? warp.at<MatrixRow>(first + column)[g]
                        : warp.at<MatrixRow>(first + g)[column];
    };
    step.set(result, entry(step.lane() / 4, step.lane() % 4 * 2) |
                         entry(step.lane() / 4, step.lane() % 4 * 2 + 1) << 16);
    first += 8;
  }
}

// Returns one row of a matrix from the lanes' registers.
MatrixRow gathered_row(const Step& step, std::span<const Argument> registers, int matrix, int row) {
  std::array<std::uint32_t, 4> own{};
  for (std::size_t i = 0; i < registers.size(); ++i) own.at(i) = step.value(registers[i]);
  const Meeting warp = step.meet_warp(own);
  MatrixRow entries{};
  const bool transposes = step.code.has("trans");
  for (int column = 0; column < 8; ++column) {
    const int g = transposes ? column : row, across = transposes ? row : column;
    entries.at(column) =
        warp.at<decltype(own)>(warp.lane - step.lane() + 4 * g + across / 2).at(matrix) >>
        across % 2 * 16;
  }
  return entries;
}

void store_matrices(Step& step) {
  const std::span<const Argument> registers = matrix_registers(step, 1);
  const MatrixRow row = gathered_row(step, registers, step.lane() / 8, step.lane() % 8);
  if (step.lane() < static_cast<int>(8 * registers.size()))
    *own_row(step, step[0], Operation::kWrite) = row;
  step.sync_warp();
}

void transpose_matrix(Step& step) {
  const MatrixRow row = gathered_row(step, matrix_registers(step, 1), 0, step.lane() / 4);
  step.set(0, row.at(step.lane() % 4 * 2) | Bits{row.at(step.lane() % 4 * 2 + 1)} << 16);
}

// The mask is the last argument.
Meeting meet_masked(const Step& step, const unsigned& offer) {
  const Bits mask = (step.value(step.size() - 1) & UINT32_MAX) << (step.thread.lane - step.lane());
  return step.block.meet(&offer, sizeof offer, mask, step.thread.site.from);
}

void set_with_predicate(const Step& step, Bits value, bool predicate) {
  const std::span<const Argument> results = Step::items_of(step[0]);
  step.set(results[0], value);
  if (results.size() > 1) step.set(results[1], predicate ? 1 : 0);
}

void shuffle_lanes(Step& step) {
  const int lane = step.lane(), given = static_cast<int>(step.value(2) & 31);
  const int segment = static_cast<int>(step.value(3) >> 8 & 31), first = lane & segment;
  const int bound = first | (static_cast<int>(step.value(3) & 31) & ~segment);
  const Instruction& code = step.code;
  const int source = code.has("up")     ? lane - given
                     : code.has("down") ? lane + given
                     : code.has("bfly") ? lane ^ given
                                        : first | (given & ~segment);
  const bool exists = code.has("up") ? source >= bound : source <= bound;
  const Meeting warp = meet_masked(step, step.value(1));
  set_with_predicate(step, warp.from<unsigned>(warp.lane - lane + (exists ? source : lane)),
                     exists);
}

void vote(Step& step) {
  const Meeting warp = meet_masked(step, step.value(1) != 0 ? 1 : 0);
  const int first = warp.lane - step.lane();
  const auto present = static_cast<unsigned>(warp.present >> first);
  unsigned votes = 0;
  for (int lane = 0; lane < 32; ++lane) votes |= (warp.from<unsigned>(first + lane) & 1) << lane;
  votes &= present;
  const bool agree = votes == present || (votes == 0 && !step.code.has("all"));
  step.set(0, step.code.has("ballot")                       ? votes
              : (step.code.has("any") ? votes != 0 : agree) ? 1
                                                            : 0);
}

void elect(Step& step) {
  const Meeting warp = meet_masked(step, 0);
  set_with_predicate(step, std::countr_zero(warp.present) % 32, Step::leads(warp));
}

}  // namespace

std::span<const Opcode> warp_opcodes() {
  static constexpr Opcode kRows[] = {{"mma", multiply, 4, 4, "row col satfinite rn"},
                                     {"ldmatrix", load_matrices, 2, 1, "x1 x2 x4 trans"},
                                     {"stmatrix", store_matrices, 2, 1, "x1 x2 x4 trans"},
                                     {"movmatrix", transpose_matrix, 2, 1, "trans"},
                                     {"shfl", shuffle_lanes, 5, 0, "up down bfly idx"},
                                     {"vote", vote, 3, 0, "all any ballot"},
                                     {"elect", elect, 2}};
  return kRows;
}

}  // namespace gemmlab::cpu
