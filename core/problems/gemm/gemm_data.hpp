// The values of a gemm's operands and scalars, for one kind of data.
#pragma once

#include <memory>

#include "problems/gemm/cancelling_terms.hpp"
#include "problems/gemm/operand_scales.hpp"
#include "problems/gemm/single_terms.hpp"

namespace gemmlab {

class GemmData {
 public:
  using Data = Workload::Data;

  // Exact data may differ from one `round` to the next.
  GemmData(const Task& task, Data kind, unsigned round)
      : task_(task),
        kind_(kind),
        scales_{{{task, Operand::kA, kind, round}, {task, Operand::kB, kind, round}}} {
    if (kind == Data::kLongSums || (kind == Data::kExact && needs_small_results(task))) {
      cancelling_ = std::make_unique<CancellingTerms>(task, round, kind == Data::kLongSums);
    } else if (kind != Data::kExact && kind != Data::kMeasured) {
      single_terms_ = std::make_unique<SingleTerms>(task, kind);
    }
  }

  static bool needs_small_results(const Task& task) {
    return !task.sum_type().is_integer() &&
           (task.dtype.has_wider_sums() || task.settings.has_activation());
  }

  [[nodiscard]] const OperandScales& scales_of(Operand operand) const {
    return scales_.at(static_cast<int>(operand));
  }
  [[nodiscard]] Data kind() const { return kind_; }
  [[nodiscard]] bool cancels() const { return cancelling_ != nullptr; }
  [[nodiscard]] const SingleTerms* single_terms() const { return single_terms_.get(); }
  [[nodiscard]] bool has_given_scalars() const {
    return kind_ == Data::kMeasured || kind_ == Data::kDigitsOfScalars;
  }

  [[nodiscard]] Complex<double> alpha() const {
    return scalar({task_.settings.alpha, task_.settings.alpha_imag}, kExactAlpha);
  }
  [[nodiscard]] Complex<double> beta() const {
    return scalar({task_.settings.beta, task_.settings.beta_imag},
                  single_terms_ ? 2 * kExactAlpha : kExactBeta);
  }

  // The parts of complex matrices are made as a real batch of twice the length.
  template <class T>
  void fill(std::span<T> values, Operand operand) const {
    fill_reals(values, operand);
    if (!task_.dtype.is_complex()) return;
    const std::vector<T> planes(values.begin(), values.end());
    parallel_for(values.size(), 1, [&](std::size_t at, std::size_t end) {
      for (; at < end; ++at) values[at] = planes[at / 2 + at % 2 * (planes.size() / 2)];
    });
  }

  template <class T>
  void fill_bias(std::span<T> values) const {
    for (std::size_t at = 0; (cancelling_ || single_terms_) && at < values.size(); ++at)
      values[at] = static_cast<T>(cancelling_ ? cancelling_->bias(at) : single_terms_->bias(at));
    if (cancelling_ || single_terms_) return;
    // Its values are like those in a row of another C.
    Task other = task_;
    other.seed = ~task_.seed;
    other.settings.layout = {};
    if (kind_ == Data::kMeasured) return fill_measured(values, Operand::kC, other);
    const int digits = task_.settings.precision.digits_or(task_.dtype.digits());
    fill_integers(values, Operand::kC, other, std::ldexp(1.0, std::min(digits - 4, 7)));
  }

 private:
  template <class T>
  void fill_reals(std::span<T> values, Operand operand) const {
    if (single_terms_) return single_terms_->fill(values, operand);
    cancelling_
        ? cancelling_->fill(values, operand)
        : (kind_ == Data::kExact ? fill_exact<T> : fill_measured<T>)(values, operand, task_);
    if constexpr (std::is_same_v<T, float>) {
      if (task_.dtype.is_8_bit() && operand != Operand::kC) scales_of(operand).divide(values);
    }
  }

  [[nodiscard]] Complex<double> scalar(Complex<double> given, double exact_size) const {
    if (has_given_scalars()) return given;
    // Two parts would add two entries, which have no digit to spare.
    if (single_terms_) return exact_scalar(given.real != 0 ? given.real : given.imag, exact_size);
    return {exact_scalar(given.real, exact_size), exact_scalar(given.imag, exact_size)};
  }

  const Task& task_;
  Data kind_;
  std::array<OperandScales, 2> scales_;
  std::unique_ptr<SingleTerms> single_terms_;
  std::unique_ptr<CancellingTerms> cancelling_;
};

}  // namespace gemmlab
