// What C should be, entry by entry, and how far from that a right kernel can land.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include <gemmlab/elements.hpp>
#include "check/activation_bound.hpp"
#include "model/precision.hpp"
#include "support/parallel.hpp"

namespace gemmlab {

template <class T>
struct MatrixView {
  const T* data = nullptr;
  std::size_t rows = 0, columns = 0, row_step = 0, column_step = 1;
  std::size_t matrix_step = 0;  // in a batch, of which this is the first

  T operator()(std::size_t row, std::size_t column) const {
    return data[row * row_step + column * column_step];
  }
  [[nodiscard]] MatrixView transposed() const {
    return {data, columns, rows, column_step, row_step, matrix_step};
  }
  [[nodiscard]] MatrixView matrix(std::size_t index) const {
    return {data + index * matrix_step, rows, columns, row_step, column_step};
  }
};

struct Expected {
  long double value = 0;
  long double magnitude = 0;  // the same sum over absolute values
  long double norm = 0;       // the root of the sum of the products' squares, times |alpha|
  long double kept = 0;       // |beta C0| + |bias|
  long double made = 0;       // |alpha A B|
  double tolerance_after_activation =
      0;  // with one, `value` is its result, and the rest its input's
};

// A sum of terms with random signs exceeds this many times their norm with a chance under 2e-31, by
// Hoeffding's inequality. A case has fewer than 1e21 partial sums, over all of its launches.
inline constexpr double kRareFactor = 12;

// f(alpha * A * B + beta * C0 + bias). At beta = 0, `c0` is never read.
template <class T>
struct Expectation {
  MatrixView<T> a, b, c0;
  T alpha = 1, beta = 0;
  // The data are integers that no order of summation can round.
  bool exact = std::is_integral_v<T>;
  // The result's name in messages. Only a result that is named C holds `c0` before the launch.
  char result = 'C';
  // How many times the terms are added to the result, one by one. `alpha` includes that factor.
  std::size_t passes = 1;

  Precision precision = {};
  // The sign of each entry of A and B is random, and independent of all else.
  bool has_random_signs = false;
  // If `picks` is not empty, each sum has just one term that is not 0. It holds the step of k of
  // that term for each column of C, or with `picks_by_row` for each row.
  std::span<const std::size_t> picks = {};
  bool picks_by_row = false;

  // Results are rounded to this type, which may have fewer digits than T.
  ElementType type_of_c = ElementType::of<T>();
  // Whether the sums stay exact when a kernel reads the operands in another layout. Most exact
  // floating-point data do not.
  bool is_exact_if_misread = std::is_integral_v<T>;

  MatrixView<T> bias = {};  // with no data, if there is none
  const ActivationBound* activation = nullptr;
  // With an activation: each entry of A B as computed in T, and the sum of its terms' sizes.
  MatrixView<T> sums = {}, sizes = {};

  bool has_scales = false;  // they are part of `a` and `b` already
  // The terms may be summed as Hopper's tensor cores sum FP8, in runs that are then added in T.
  bool has_short_runs = false;

  // A complex C has two rows or two columns for each of its own. `bias` is then the share of the
  // old C that the imaginary part of beta gives.
  std::size_t row_parts = 1, column_parts = 1;

  [[nodiscard]] bool is_complex() const { return row_parts * column_parts > 1; }
  [[nodiscard]] bool has_bias() const { return bias.data != nullptr; }

  [[nodiscard]] Expectation matrix(std::size_t index) const {
    Expectation one = *this;
    for (MatrixView<T>* view : {&one.a, &one.b, &one.c0, &one.bias, &one.sums, &one.sizes}) {
      if (view->data != nullptr) *view = view->matrix(index);
    }
    return one;
  }

  [[nodiscard]] double unit_roundoff() const { return std::ldexp(1.0, -type_of_c.digits()); }

  [[nodiscard]] Expectation transposed() const {
    Expectation other = *this;
    other.a = b.transposed();
    other.b = a.transposed();
    for (MatrixView<T>* view : {&other.c0, &other.bias, &other.sums, &other.sizes})
      *view = view->transposed();
    other.picks_by_row = !picks_by_row;
    std::swap(other.row_parts, other.column_parts);
    return other;
  }

  [[nodiscard]] std::size_t pick_for(std::size_t row, std::size_t column) const {
    return picks[picks_by_row ? row : column];
  }

  [[nodiscard]] int digits() const { return precision.digits_or(std::numeric_limits<T>::digits); }
  [[nodiscard]] double terms() const {
    return static_cast<double>(picks.empty() ? passes * a.columns : 1);
  }

  // The relative error that this many roundings can add up to. Each may be a whole unit in the last
  // place, as tensor cores truncate. It is capped at 2, or a long sum would admit even infinity.
  [[nodiscard]] double growth(double roundings) const {
    const auto own_error =
        static_cast<double>(roundings * std::numeric_limits<long double>::epsilon());
    if (exact) return 0;
    const double unit = 2 / static_cast<double>(std::uint64_t{1} << digits());
    // The series is an upper bound too, and much quicker.
    if (const double plain = roundings * unit; plain < 0x1p-8)
      return plain * (1 + plain / 2 + plain * plain) + own_error;
    return std::fmin(2, std::expm1(roundings * std::log1p(unit))) + own_error;
  }

  // However the k terms are summed, with or without FMA, each passes through at most k roundings,
  // alpha and beta add two, and a bias one. At a lower precision, each factor is rounded too.
  [[nodiscard]] double relative_bound() const {
    // An instruction cuts its 32 terms, the sum so far and the new sum.
    return growth(terms() + (precision.digits == 0 ? 2 : 6) + other_roundings()) +
           run_length() * 34 / 32 * kUnitOfRuns;
  }

  [[nodiscard]] int other_roundings() const {
    return (has_bias() ? 1 : 0) + (has_scales || is_complex() ? 2 : 0);
  }

  // A run keeps 14 digits of the largest value in it. The result is 0 if nothing is lost in runs.
  static constexpr double kUnitOfRuns = 0x1p-13;
  [[nodiscard]] double run_length() const {
    return has_short_runs && !exact && picks.empty() ? std::fmin(terms(), 128) : 0;
  }

  // The error is also at most this times the mean size of the partial sums. The roundings of the
  // terms themselves count as sqrt(k) sums each.
  [[nodiscard]] double bound_on_sums() const {
    // In a run, the terms are cut toward zero, so those errors have the terms' random signs. Only
    // the two cuts of the sum in each instruction may add up, and the runs' norms to sqrt(runs).
    const double of_runs =
        kRareFactor * std::sqrt(run_length()) + std::sqrt(run_length() * terms()) / 16;
    return growth(terms() + 6 + other_roundings() + 3 * std::sqrt(terms())) + of_runs * kUnitOfRuns;
  }

  // Each operation may also flush a subnormal result to zero.
  [[nodiscard]] double underflow_bound() const {
    const double scale = std::fmax(1.0, std::fabs(static_cast<double>(alpha)));
    const double smallest = precision.has_f16_range ? 0x1p-14 : std::numeric_limits<T>::min();
    const double of_c = type_of_c.has_wider_sums() ? 2 * type_of_c.least_normal() : 0;
    return exact ? 0 : (2 * (terms() + 2) * smallest + of_c) * scale;
  }

  // The error that rounding to a 16-bit C adds, relative to |alpha A B| + |beta C0|. A kernel may
  // truncate, and may apply alpha, beta, the scales and the bias in C's type.
  [[nodiscard]] double storing_bound() const {
    const int roundings = (alpha == 1 && beta == 0 && !has_scales ? 1 : 4) + (has_bias() ? 1 : 0);
    return type_of_c.has_wider_sums() ? 2 * unit_roundoff() * roundings : 0;
  }
  [[nodiscard]] long double storing_error(const Expected& entry) const {
    return storing_bound() * (entry.made + entry.kept);
  }

  [[nodiscard]] long double tolerance(const Expected& entry) const {
    return activation != nullptr ? entry.tolerance_after_activation : tolerance_of_sum(entry);
  }

  [[nodiscard]] long double tolerance_of_sum(const Expected& entry) const {
    // Only a misread product has exact results that are too large for C.
    if (exact) return std::fabs(entry.value) * unit_roundoff() > 1 ? storing_error(entry) : 0;
    const long double worst = relative_bound() * entry.magnitude;
    const long double likely = bound_on_sums() * (kRareFactor * entry.norm + entry.kept);
    const long double of_sum = has_random_signs ? std::fmin(worst, likely) : worst;
    return of_sum * (1 + storing_bound()) + storing_error(entry) + underflow_bound();
  }

  // The comparison is written so that a NaN fails it, unless the activation may give one.
  [[nodiscard]] bool accepts(T got, const Expected& entry) const {
    if (std::isinf(entry.tolerance_after_activation)) return true;
    if (activation != nullptr && std::isnan(entry.value)) return std::isnan(got);
    return std::fabs(got - entry.value) <= tolerance(entry);
  }

  [[nodiscard]] Expected entry(std::size_t row, std::size_t column) const {
    Expected expected = entry_before_activation(row, column);
    if (activation == nullptr) return expected;
    const auto x = static_cast<double>(expected.value);
    if (!std::is_integral_v<T>)
      expected.tolerance_after_activation =
          activation->tolerance(x, static_cast<double>(tolerance_of_sum(expected)));
    expected.value = (*activation)(x);
    return expected;
  }

  [[nodiscard]] T bias_at(std::size_t row, std::size_t column) const {
    return has_bias() ? bias(row, column) : 0;
  }

  // For integers: the entry before the activation, from that of A B.
  [[nodiscard]] T wrapped(std::uint32_t sum, std::size_t row, std::size_t column) const {
    const auto word = [](T value) { return static_cast<std::uint32_t>(value); };
    return static_cast<T>(word(alpha) * sum + (beta != 0 ? word(beta) * word(c0(row, column)) : 0) +
                          word(bias_at(row, column)));
  }

  [[nodiscard]] Expected entry_before_activation(std::size_t row, std::size_t column) const {
    if constexpr (std::is_integral_v<T>) {
      const auto word = [](T value) { return static_cast<std::uint32_t>(value); };
      std::uint32_t sum = 0;
      for (std::size_t i = 0; i < a.columns; ++i) sum += word(a(row, i)) * word(b(i, column));
      return {static_cast<long double>(wrapped(sum, row, column)), 0};
    } else {
      long double sum = 0;
      long double magnitude = 0;
      long double squares = 0;
      const std::size_t first = picks.empty() ? 0 : pick_for(row, column);
      for (std::size_t i = first; i < (picks.empty() ? a.columns : first + 1); ++i) {
        const long double term = static_cast<long double>(a(row, i)) * b(i, column);
        sum += term;
        magnitude += std::fabs(term);
        squares += term * term;
      }
      const long double old = beta != 0 ? static_cast<long double>(beta) * c0(row, column) : 0;
      const long double added = bias_at(row, column), kept = std::fabs(old) + std::fabs(added);
      return {alpha * sum + old + added, std::fabs(alpha) * magnitude + kept,
              has_random_signs ? std::fabs(alpha) * std::sqrt(squares) : 0, kept,
              std::fabs(alpha * sum)};
    }
  }

  [[nodiscard]] std::vector<Expected> row_part(std::size_t row, std::size_t first,
                                               std::size_t count) const {
    std::vector<Expected> entries(count);
    parallel_for(count, a.columns, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) entries[i] = entry(row, first + i);
    });
    return entries;
  }
};

}  // namespace gemmlab
