// What C should be, entry by entry, and how far from that a right kernel can land.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "support/parallel.hpp"

namespace gemmlab {

template <class T>
struct MatrixView {
  const T* data = nullptr;
  std::size_t rows = 0, columns = 0, row_step = 0, column_step = 1;

  T operator()(std::size_t row, std::size_t column) const {
    return data[row * row_step + column * column_step];
  }
  [[nodiscard]] MatrixView transposed() const {
    return {data, columns, rows, column_step, row_step};
  }
};

struct Expected {
  long double value = 0;
  long double magnitude = 0;  // the same sum over absolute values
};

// alpha * A * B + beta * C0. At beta = 0, `c0` is never read.
template <class T>
struct Product {
  MatrixView<T> a, b, c0;
  T alpha = 1, beta = 0;
  // The data are integers that no order of summation can round.
  bool exact = std::is_integral_v<T>;
  // Its name in messages. Only a result that is named C starts as `c0`.
  char result = 'C';
  // How many times the terms are added to the result, one by one. `alpha` includes that factor.
  std::size_t passes = 1;

  static constexpr double kUnitRoundoff = std::numeric_limits<T>::epsilon() / 2.0;

  [[nodiscard]] Product transposed() const {
    return {b.transposed(), a.transposed(), c0.transposed(), alpha, beta, exact, result, passes};
  }

  // However the k terms are summed, with or without FMA, each passes through at most k roundings,
  // and alpha and beta add two. So |error| <= ((1 + u)^(k + 2) - 1) * magnitude.
  [[nodiscard]] double relative_bound() const {
    const auto roundings = static_cast<double>(passes * a.columns + 2);
    const auto own_error =
        static_cast<double>(roundings * std::numeric_limits<long double>::epsilon());
    return exact ? 0 : std::expm1(roundings * std::log1p(kUnitRoundoff)) + own_error;
  }

  // Each operation may also flush a subnormal result to zero.
  [[nodiscard]] double underflow_bound() const {
    const double scale = std::fmax(1.0, std::fabs(static_cast<double>(alpha)));
    return exact ? 0
                 : 2.0 * static_cast<double>(a.columns + 2) * scale * std::numeric_limits<T>::min();
  }

  [[nodiscard]] long double tolerance(const Expected& entry) const {
    return relative_bound() * entry.magnitude + underflow_bound();
  }

  // Written so that NaN fails.
  [[nodiscard]] bool accepts(T got, const Expected& entry) const {
    return std::fabs(got - entry.value) <= tolerance(entry);
  }

  [[nodiscard]] Expected entry(std::size_t row, std::size_t column) const {
    if constexpr (std::is_integral_v<T>) {
      const auto word = [](T value) { return static_cast<std::uint32_t>(value); };
      std::uint32_t sum = 0;
      for (std::size_t i = 0; i < a.columns; ++i) sum += word(a(row, i)) * word(b(i, column));
      sum = word(alpha) * sum + (beta != 0 ? word(beta) * word(c0(row, column)) : 0);
      return {static_cast<long double>(static_cast<T>(sum)), 0};
    } else {
      long double sum = 0;
      long double magnitude = 0;
      for (std::size_t i = 0; i < a.columns; ++i) {
        const long double term = static_cast<long double>(a(row, i)) * b(i, column);
        sum += term;
        magnitude += std::fabs(term);
      }
      const long double kept = beta != 0 ? static_cast<long double>(beta) * c0(row, column) : 0;
      return {alpha * sum + kept, std::fabs(alpha) * magnitude + std::fabs(kept)};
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
