// Hopper's warpgroup instruction. Its sums are made at once. The access checks treat its reads of
// shared memory, and its accumulators, as in use until a wait_group covers it.
#include "backends/cpu/assembly/matrix_unit.hpp"
#include "backends/cpu/assembly/step.hpp"

namespace gemmlab::cpu {
namespace {

constexpr int kGroupThreads = 128, kWarpRows = 16, kMostColumns = 256;
constexpr int kDepthBytes = 32;  // of one line of A or B

Gate& warpgroup_of(const Step& step) {
  return step.block.cluster()
      .gates.warpgroups[{step.block.rank(), step.thread.number / kGroupThreads}];
}

Completion wgmma_group(const Step& step, Time number) {
  return {step.block.cluster().gates.stream_of(&warpgroup_of(step)), number};
}

// Where an operand lies in shared memory.
struct Descriptor {
  explicit Descriptor(Bits bits)
      : start((bits & 0x3FFF) * 16),
        leading((bits >> 16 & 0x3FFF) * 16),
        stride((bits >> 32 & 0x3FFF) * 16),
        span(std::array{16U, 128U, 64U, 32U}.at(bits >> 62)) {}

  // Of the 16 bytes of a line from this one on.
  [[nodiscard]] unsigned along_k(unsigned line, unsigned byte) const {
    return swizzled(
        start + line % 8 * span + line / 8 * stride + (span == 16 ? byte / 16 * leading : byte),
        span);
  }

  // Of one step of eight 16-bit lines, from this one on.
  [[nodiscard]] unsigned across_lines(unsigned line, unsigned k) const {
    const unsigned lines = span / 2, of_lines = span == 16 ? stride : leading,
                   of_steps = span == 16 ? leading : stride;
    return swizzled(
        start + line % lines * 2 + line / lines * of_lines + k % 8 * span + k / 8 * of_steps, span);
  }

  unsigned start, leading, stride, span;
};

using SetLines = decltype(&MatrixUnit::set_a);

void read_lines(const Step& step, SetLines set, int lines, unsigned first_line, Bits bits,
                Format format, bool is_transposed) {
  if ((bits >> 49 & 7) != 0 || (is_transposed && format.bits != 16)) step.decline();
  const Descriptor descriptor(bits);
  const Completion done = wgmma_group(step, step.thread.wgmma_groups + 1);
  const auto chunk = [&](unsigned offset) {
    const Address address = step.in_shared(step.block.rank(), offset);
    if (step.watch != nullptr)
      step.watch->access_until(done, {address, address + 16}, 0, step.thread.site.from);
    return std::bit_cast<const void*>(address);
  };
  const int in_chunk = 16 / format.bytes();
  MatrixUnit& unit = MatrixUnit::own();
  for (int line = 0; line < lines; line += is_transposed ? 8 : 1) {
    for (int part = 0; part < (is_transposed ? 16 : 2); ++part) {
      const void* from = chunk(is_transposed ? descriptor.across_lines(first_line + line, part)
                                             : descriptor.along_k(first_line + line, 16 * part));
      (unit.*set)(line, is_transposed ? part : part * in_chunk, format, from, in_chunk,
                  is_transposed);
    }
  }
}

// A lies in registers as it does for mma.sync.
void gather_rows(const Meeting& warp, Format format) {
  const int in_register = 4 / format.bytes();
  for (int lane = 0; lane < 32; ++lane) {
    const auto& registers = warp.at<std::array<unsigned, 4>>(warp.lane / 32 * 32 + lane);
    for (int index = 0; index < 4; ++index)
      MatrixUnit::own().set_a(lane / 4 + index % 2 * 8, (index / 2 * 4 + lane % 4) * in_register,
                              format, &registers.at(index), in_register);
  }
}

// The compiler keeps an array of sums together, so they are a few long runs.
void hold_accumulators(const Step& step) {
  Span run;
  const auto hold = [&] {
    if (run.size() > 0)
      step.watch->hold_registers(run, step.thread.wgmma_groups + 1, step.thread.site.from);
  };
  for (const Argument& sum : step[0].items) {
    const Span own = Span::of(step.bytes_of(sum).data(), step.bytes_of(sum).size());
    if (own.begin != run.end) hold();
    run = {own.begin == run.end ? run.begin : own.begin, own.end};
  }
  hold();
}

// The arguments are D, A, B, whether D is kept, the signs of A and B, and which are transposed.
void multiply_in_warpgroup(Step& step) {
  const Format of_d = step.format(0), of_a = step.format(1), of_b = step.format(2);
  const int columns = step.code.n, depth = step.code.k, in_register = 32 / of_d.bits;
  const bool has_a_in_registers = step[1].kind == Argument::Kind::kList;
  const auto is_operand = [](const Argument& sum) { return sum.kind == Argument::Kind::kOperand; };
  if (step.code.m != 64 || columns > kMostColumns || columns % 8 != 0 ||
      depth * of_a.bytes() != kDepthBytes ||
      static_cast<int>(step[0].items.size()) * in_register * 2 != columns ||
      !std::ranges::all_of(step[0].items, is_operand))
    step.decline();
  const auto option = [&](std::size_t index) {
    return index < step.size() ? static_cast<int>(step.value(index)) : 0;
  };
  std::array<unsigned, 4> own{};
  for (std::size_t i = 0; i < step[1].items.size(); ++i) own.at(i) = step.value(step[1].items[i]);

  MatrixUnit& unit = MatrixUnit::own();
  if (const Meeting warp = step.meet_warp(own); Step::leads(warp)) {
    unit.start(kWarpRows, columns, depth);
    if (has_a_in_registers) gather_rows(warp, of_a);
    if (!has_a_in_registers)
      read_lines(step, &MatrixUnit::set_a, kWarpRows,
                 step.thread.number % kGroupThreads / 32 * kWarpRows, step.value(1), of_a,
                 option(6) != 0);
    read_lines(step, &MatrixUnit::set_b, columns, 0, step.value(2), of_b,
               option(has_a_in_registers ? 6 : 7) != 0);
    unit.multiply();
  }

  // Value i is at row g + 8 (i / 2 % 2) of the warp's, and at column 8 (i / 4) + 2t + i % 2.
  const bool keeps = option(3) != 0, saturates = step.code.has("satfinite");
  const double sign = option(4) * option(5) < 0 ? -1 : 1;
  for (int i = 0; i < columns / 2; ++i) {
    const int row = step.lane() / 4 + i / 2 % 2 * 8,
              column = i / 4 * 8 + step.lane() % 4 * 2 + i % 2;
    std::byte* own_sums = step.bytes_of(step[0].items[in_register == 1 ? i : i / 2]).data();
    const int at = i & (in_register - 1);
    const double old = keeps ? of_d.entry(own_sums, at) : 0;
    const double sum = of_a.is_real() && of_a.bits == 8 ? unit.short_sum(row, column, sign, old)
                                                        : sign * unit.at(row, column) + old;
    of_d.set_entry(own_sums, at, of_d.encoded_sum(sum, saturates));
  }
  if (step.watch != nullptr) hold_accumulators(step);
}

// Kernels let one thread release a stage for its whole warpgroup after this, so all must be here.
void wait_in_warpgroup(Step& step) {
  Gate& group = warpgroup_of(step);
  if (group.expected == 0)
    group = {"the warpgroup at wgmma.wait_group", kGroupThreads, kGroupThreads};
  const Time phase = group.phase;
  --group.pending;
  group.settle(step.block);
  while (group.phase == phase) step.block.yield_at(group);
  static_cast<void>(step.meet_warp(0));
  if (step.watch == nullptr) return;
  const Time done =
      step.thread.wgmma_groups - std::min<Time>(step.thread.wgmma_groups, step.value(0));
  step.watch->order().learn(wgmma_group(step, done));
  step.watch->free_registers(done);
}

}  // namespace

std::span<const Opcode> wgmma_opcodes() {
  static constexpr Opcode kRows[] = {
      {"wgmma.mma_async", multiply_in_warpgroup, 4, 3, "satfinite"},
      {"wgmma.fence", do_nothing},
      {"wgmma.commit_group", [](Step& step) { ++step.thread.wgmma_groups; }},
      {"wgmma.wait_group", wait_in_warpgroup, 1}};
  return kRows;
}

}  // namespace gemmlab::cpu
