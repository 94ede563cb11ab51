// Compares every entry of a result that has passed through an activation.
#pragma once

#include "check/expectation.hpp"

namespace gemmlab {

// Returns the rows that hold a wrong entry. The sums that were computed in T clear nearly all
// entries at once. None is called wrong before it has been computed again in extended precision.
template <class T>
std::vector<std::size_t> rows_with_a_wrong_entry(const Expectation<T>& product,
                                                 const MatrixView<T>& c) {
  // The norm of k terms is at least the sum of their sizes over the root of k.
  const auto of_terms = static_cast<double>(
      std::fmin(product.relative_bound(),
                product.bound_on_sums() * kRareFactor / std::sqrt(product.terms())));
  const double of_storing = product.exact ? 0 : product.storing_bound();
  const double of_others = product.relative_bound() + of_storing;
  const auto is_surely_right = [&](std::size_t row, std::size_t column) {
    const T got = c(row, column), sum = product.sums(row, column);
    if constexpr (std::is_integral_v<T>) {
      return got == (*product.activation)(product.wrapped(sum, row, column));
    } else {
      const double alpha = product.alpha, made = alpha * sum;
      const double others =
          (product.beta != 0 ? double{product.beta} * product.c0(row, column) : 0) +
          product.bias_at(row, column);
      return product.activation->surely_accepts(
          got, made + others,
          of_terms * std::fabs(alpha) * product.sizes(row, column) + of_storing * std::fabs(made) +
              of_others * std::fabs(others));
    }
  };
  constexpr std::size_t kCostOfAnEntry = 16;
  std::vector<char> is_wrong(c.rows);
  parallel_for(c.rows, kCostOfAnEntry * c.columns, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t column = 0; column < c.columns && is_wrong[row] == 0; ++column) {
        if (!is_surely_right(row, column) &&
            !product.accepts(c(row, column), product.entry(row, column)))
          is_wrong[row] = 1;
      }
    }
  });
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < c.rows; ++row) {
    if (is_wrong[row] != 0) rows.push_back(row);
  }
  return rows;
}

}  // namespace gemmlab
