// Exact data for short types. BF16 holds integers only up to 256, so the result must be small, but
// the terms must be large, or 16-bit sums would not show. So nearly all steps of k come in pairs,
// at random places, whose terms cancel. An activation gets the same data in every type, scaled so
// that its inputs are about 1.
#pragma once

#include "problems/inputs.hpp"

namespace gemmlab {

class CancellingTerms {
 public:
  // Each `round` pairs the steps of k differently. In a *ramp*, the first half of the terms are
  // positive, and their partners are the second half. So the partial sums grow with k.
  CancellingTerms(const Task& task, unsigned round, bool is_ramp);

  template <class T>
  void fill(std::span<T> values, Operand operand) const {
    fill_with(values, operand, task_, [&](std::size_t at) {
      return value(operand, at) * (operand == Operand::kB ? 1 : unit_);
    });
  }

  [[nodiscard]] double bias(std::size_t at) const;

 private:
  void pair_the_halves();
  [[nodiscard]] double ramp_entry(std::uint64_t bits) const;
  [[nodiscard]] double value(Operand operand, std::size_t at) const;

  const Task& task_;
  RandomField random_;
  // A random rank for each step of k. The first `singles_` ranks are unpaired, and each two after
  // them are a pair.
  std::vector<int> ranks_;
  bool is_ramp_, has_full_sums_, has_wide_c_;
  int singles_;
  double unit_;               // of which the results are whole multiples
  int largest_ = 1;           // the largest size of an entry in a pair
  std::size_t thinning_ = 1;  // a row of A has one in this many pairs, and zeros for the rest
};

}  // namespace gemmlab
