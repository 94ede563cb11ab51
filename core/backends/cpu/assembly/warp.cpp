// The PTX instructions that a warp makes together: mma.sync, ldmatrix and their like, and shuffles.
// Below, g = lane / 4 and t = lane % 4.
#include "backends/cpu/assembly/matrix_unit.hpp"
#include "backends/cpu/assembly/step.hpp"

namespace gemmlab::cpu {
namespace {

struct MmaRegisters {
  std::array<Bits, 8> a;
  std::array<Bits, 4> b;
};

// A register holds neighbours along k, and the next lane's holds those that follow. A's registers
// go to its upper and lower eight rows in turn.
void multiply_for_warp(const Step& step, const Meeting& warp, MatrixUnit& unit) {
  const Format of_d = step.format(0), of_a = step.format(1), of_b = step.format(2);
  const Instruction& code = step.code;
  const int halves = code.m / 8, in_register = std::max(1, 32 / of_a.bits);
  const auto has_values = [&](std::size_t index, int count, Format format) {
    return Step::items_of(step[index]).size() * std::max(32, format.bits) ==
           static_cast<std::size_t>(count) * format.bits;
  };
  if (!code.has("row") || !code.has("col") || code.n != 8 || halves > 2 || code.k > 32 ||
      !has_values(0, 2 * halves, of_d) || !has_values(1, halves * code.k / 4, of_a) ||
      !has_values(2, code.k / 4, of_b) || !has_values(3, 2 * halves, step.format(3)))
    step.decline();
  unit.start(code.m, code.n, code.k);
  for (int lane = 0; lane < 32; ++lane) {
    const auto& given = warp.at<MmaRegisters>(warp.lane - step.lane() + lane);
    for (int index = 0; 4 * in_register * index < code.k; ++index) {
      const int first = (4 * index + lane % 4) * in_register;
      for (int half = 0; half < halves; ++half)
        unit.set_a(lane / 4 + 8 * half, first, of_a, &given.a[index * halves + half], in_register);
      unit.set_b(lane / 4, first, of_b, &given.b[index], in_register);
    }
  }
  unit.multiply();
}

void multiply(Step& step) {
  MmaRegisters own{};
  const std::span<const Argument> a = Step::items_of(step[1]), b = Step::items_of(step[2]);
  if (a.size() > own.a.size() || b.size() > own.b.size()) step.decline();
  for (std::size_t i = 0; i < a.size(); ++i) own.a[i] = step.value(a[i]);
  for (std::size_t i = 0; i < b.size(); ++i) own.b[i] = step.value(b[i]);
  MatrixUnit& unit = MatrixUnit::own();
  if (const Meeting warp = step.meet_warp(own); Step::leads(warp))
    multiply_for_warp(step, warp, unit);

  // Value i of C and D is at row g + 8 (i / 2) and column 2t + i % 2.
  const Format of_d = step.format(0), of_c = step.format(3);
  const bool saturates = !of_d.is_real() && step.code.has("satfinite");
  std::array<Bits, 4> results{};
  const int c_shift = of_c.bits == 16 ? 1 : 0, d_shift = of_d.bits == 16 ? 1 : 0;
  for (int i = 0; i < step.code.m / 4; ++i) {
    const Bits old = step.value_in(of_c, Step::items_of(step[3])[i >> c_shift]);
    const double sum = of_c.decoded(old >> (i & c_shift) * 16) +
                       unit.at(step.lane() / 4 + i / 2 * 8, step.lane() % 4 * 2 + i % 2);
    results.at(i >> d_shift) |= of_d.cut(of_d.encoded_sum(sum, saturates)) << (i & d_shift) * 16;
  }
  for (std::size_t i = 0; const Argument& result : Step::items_of(step[0]))
    step.set(result, results.at(i++));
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
