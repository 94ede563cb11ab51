// Data in which each sum has one term that is not 0. One operand picks single entries of the other,
// so C must hold every digit of those, whatever k is and in any order of summation.
#pragma once

#include "problems/inputs.hpp"

namespace gemmlab {

class SingleTerms {
 public:
  SingleTerms(const Task& task, Workload::Data data)
      : task_(task),
        shows_scalars_(data == Workload::Data::kDigitsOfScalars),
        by_row_(shows_scalars_ ? task.m > task.n : data == Workload::Data::kDigitsOfB),
        digits_(
            std::min(task.dtype.digits(), task.settings.precision.digits_or(task.dtype.digits()))),
        random_(RandomField(task.seed).branch(static_cast<int>(data))),
        picks_(by_row_ ? task.m : task.n) {
    // The first picks are the last, the middle and the first step of k, as kernels often take other
    // paths there.
    const std::array<std::size_t, 3> usual{task.k - std::size_t{1}, task.k / std::size_t{2}, 0};
    for (std::size_t line = 0; line < picks_.size(); ++line)
      picks_[line] = task.settings.symmetric ? line
                     : line < usual.size()   ? usual[line]
                                             : random_.below(task.k, line);
  }

  [[nodiscard]] std::span<const std::size_t> picks() const { return picks_; }
  [[nodiscard]] bool by_row() const { return by_row_; }

  template <class T>
  void fill(std::span<T> values, Operand operand) const {
    const RandomField random = random_.branch(static_cast<int>(operand));
    const std::size_t columns = operand == Operand::kA ? task_.k : task_.n;
    const Operand picker = by_row_ ? Operand::kA : Operand::kB;
    fill_with(values, operand, task_, [&](std::size_t at) {
      const std::size_t line = by_row_ ? at / columns % task_.m : at % columns;
      // A complex picker is real or imaginary. In the test of alpha and beta the others are real.
      const std::size_t part = at * task_.dtype.parts() / values.size();
      if (operand == picker ? part != line % task_.dtype.parts() : shows_scalars_ && part == 1)
        return 0.0;
      if (operand != picker && operand != Operand::kC) return shown_entry(random.bits(at));
      // Some lines have no term at all, and so show the old C alone.
      const bool shows_c = task_.settings.reads_c() && line % 3 == 1;
      if (operand == Operand::kC) return shows_c ? shown_value(random.bits(at)) : 0;
      const bool is_picked = picks_[line] == (by_row_ ? at % columns : at / columns % task_.k);
      return is_picked && !shows_c && !shows_bias(line) ? sign_of(random.bits(at)) : 0;
    });
  }

  [[nodiscard]] double bias(std::size_t at) const {
    return shows_bias(at) ? shown_value(random_.branch(kBranchOfBias).bits(at)) : 0;
  }

 private:
  // Where the bias has a value for each line, some lines show that alone.
  [[nodiscard]] bool shows_bias(std::size_t line) const {
    return task_.settings.bias == (by_row_ ? "m" : "n") && line % 6 == 5;
  }

  static double sign_of(std::uint64_t bits) { return bits % 2 == 0 ? 1 : -1; }

  // Returns a value between 1 and 2 in size, with its last digit set. In the test of alpha and beta
  // it is ±1, so that the digits of the result are theirs. An activation gets a quarter of that, as
  // it may be flat from 1 on.
  [[nodiscard]] double shown_value(std::uint64_t bits) const {
    const double factor = sign_of(bits) / (task_.settings.has_activation() ? 4 : 1);
    if (shows_scalars_) return factor;
    const std::uint64_t one = std::uint64_t{1} << (digits_ - 1);
    return factor * static_cast<double>(one | bits >> (64 - digits_) | 1) /
           static_cast<double>(one);
  }

  // An i8 entry is the same digits as an integer.
  [[nodiscard]] double shown_entry(std::uint64_t bits) const {
    const double value = shown_value(bits);
    if (!task_.dtype.is_integer()) return value;
    return std::ldexp(value, (shows_scalars_ ? 0 : digits_ - 1) - std::ilogb(value));
  }

  const Task& task_;
  bool shows_scalars_, by_row_;
  int digits_;
  RandomField random_;
  std::vector<std::size_t> picks_;
};

}  // namespace gemmlab
