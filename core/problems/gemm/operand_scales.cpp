#include "problems/gemm/operand_scales.hpp"

namespace gemmlab {
namespace {

using Data = Workload::Data;

// With 16 digits at most, a scale times an entry is exact in a float.
double general_scale(std::uint64_t bits) {
  const auto size = static_cast<double>(1 << 15 | bits >> 49 | 1) * 0x1p-15;
  return ((bits & 1) != 0 ? size : -size) * ((bits & 2) != 0 ? 1 : 2);
}

// Dividing by a power of two keeps small integers exact. It is never 1, so that a scale which is
// left out, or applied twice, shows.
double exact_scale(std::uint64_t bits) {
  return std::ldexp((bits & 1) != 0 ? 1 : -1, -1 - static_cast<int>((bits >> 32) % 3));
}

}  // namespace

OperandScales::OperandScales(const Task& task, Operand operand, Data kind, unsigned round)
    : task_(task),
      is_a_(operand == Operand::kA),
      layout_(task.scales_of(is_a_)),
      along_(layout_.along(task.k)),
      lie_along_k_(layout_.line_stride > layout_.block_stride) {
  // Measured entries reach about 100, as quantised ones do.
  constexpr float kReach = 128;
  const float filling = kReach / static_cast<float>(usual_peak(task));
  if (!layout_.exist()) {
    const bool has_room = task.dtype_of_c() != ElementType::of<Half>();
    if (kind == Data::kMeasured && task.dtype.is_integer() && has_room) gain_ = filling;
    return;
  }
  const RandomField random = RandomField(~task.seed)
                                 .branch(static_cast<int>(operand))
                                 .branch(static_cast<int>(kind))
                                 .branch(round);
  // CancellingTerms makes A this much smaller for an activation, and i8 has no fractions.
  const bool is_shrunk =
      is_a_ && task.settings.has_activation() && (kind == Data::kExact || kind == Data::kLongSums);
  table_.resize(layout_.across(is_a_ ? task.m : task.n) * along_);
  for (std::size_t at = 0; at < table_.size(); ++at) {
    const std::uint64_t bits = random.bits(at);
    table_[at] = static_cast<float>(kind == Data::kMeasured ? general_scale(bits) / filling
                                    : kind == Data::kDigitsOfScalars
                                        ? general_scale(bits) / 2
                                        : exact_scale(bits) * (is_shrunk ? 0x1p-5 : 1));
  }
}

GuardedMatrix::Extent OperandScales::extent_of(const Task& task, Operand operand) {
  const bool is_a = operand == Operand::kA;
  const Scales layout = task.scales_of(is_a);
  const std::size_t across = layout.across(is_a ? task.m : task.n), along = layout.along(task.k);
  const auto pitch = static_cast<std::size_t>(std::max(layout.line_stride, layout.block_stride));
  if (pitch <= 1) return {1, across * along, across * along, sizeof(float)};
  return layout.line_stride > layout.block_stride
             ? GuardedMatrix::Extent{across, along, pitch, sizeof(float), !is_a}
             : GuardedMatrix::Extent{along, across, pitch, sizeof(float), is_a};
}

OperandScaling OperandScales::seen_at(const float* start) const {
  const bool k_is_inner = task_.has_k_inner(is_a_);
  const Scales dense{start, layout_.lines,
                     layout_.line_stride != 0 ? static_cast<std::int64_t>(along_) : 0,
                     layout_.change_along_k() ? 1 : 0};
  return {dense, k_is_inner ? task_.k : is_a_ ? task_.m : task_.n, k_is_inner};
}

void OperandScales::divide(std::span<float> values) const {
  const OperandScaling scaling = seen_at(table_.data());
  parallel_for(values.size(), 4, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at)
      values[at] *= gain_ / scaling.of_entry(static_cast<std::int64_t>(at));
  });
}

}  // namespace gemmlab
