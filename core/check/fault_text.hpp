// Puts a wrong result into words: where it is wrong, and the mistake that would give it.
#pragma once

#include "check/verdict.hpp"

namespace gemmlab {

using Indices = std::vector<std::size_t>;

template <class T>
std::vector<T> gather_rows(const MatrixView<T>& matrix, const Indices& rows) {
  std::vector<T> dense(rows.size() * matrix.columns);
  for (std::size_t column = 0; column < matrix.columns; ++column) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      dense[i * matrix.columns + column] = matrix(rows[i], column);
  }
  return dense;
}

template <class T>
Indices wrong_in_row(const Expectation<T>& product, const MatrixView<T>& c, std::size_t row,
                     std::size_t first = 0, std::size_t most = SIZE_MAX) {
  const std::vector<Expected> expected = product.row_part(row, first, std::min(most, c.columns));
  Indices wrong;
  for (std::size_t column = first; column < first + expected.size(); ++column) {
    if (!product.accepts(c(row, column), expected[column - first])) wrong.push_back(column);
  }
  return wrong;
}

// Fills in the finding's fault, cause and errors, given the wrong rows of `c`.
template <class T>
void describe_fault(Finding& finding, const Expectation<T>& product, const MatrixView<T>& c,
                    const Indices& rows);

}  // namespace gemmlab
