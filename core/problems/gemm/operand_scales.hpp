// The values of the scales of A or of B, for one kind of data.
#pragma once

#include "problems/inputs.hpp"

namespace gemmlab {

class OperandScales {
 public:
  // Each `round` gives other values.
  OperandScales(const Task& task, Operand operand, Workload::Data kind, unsigned round);

  // How they lie in a kernel's memory.
  static GuardedMatrix::Extent extent_of(const Task& task, Operand operand);
  // Fills the rows of that extent, without their padding.
  template <class T>
  void fill(std::span<T> stored) const {
    const std::size_t across = table_.size() / along_;
    for (std::size_t at = 0; at < stored.size(); ++at)
      stored[at] = static_cast<T>(table_[lie_along_k_ ? at : at % across * along_ + at / across]);
  }

  [[nodiscard]] const std::vector<float>& table() const { return table_; }
  // `start` is table(), or a copy of it.
  [[nodiscard]] OperandScaling seen_at(const float* start) const;

  // Turns the values that the product should have into the entries that give them.
  void divide(std::span<float> values) const;

 private:
  const Task& task_;
  bool is_a_;
  Scales layout_;
  std::size_t along_;
  bool lie_along_k_;
  float gain_ = 1;
  std::vector<float> table_;  // line by line
};

}  // namespace gemmlab
