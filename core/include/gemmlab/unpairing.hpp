// A complex product is a real one of twice the size. Read each row of A and of C as its real and
// imaginary parts in turn, and put under each such row of B that row times i.
#pragma once

#include <gemmlab/product.hpp>

namespace gemmlab {

// Writes a factor times each entry of some complex matrices as two reals, side by side.
struct Unpairing {
  StridedMatrix from = {}, to = {};
  int rows = 0, columns = 0, count = 1;  // of `from`
  double factor = 1, factor_imag = 0;
  int turn = 0;  // If this is not 0, each row is followed by itself times `turn` times i.

  [[nodiscard]] constexpr std::int64_t items() const {
    return std::int64_t{count} * rows * columns;
  }

  // T is the type of the parts. Neighbouring items are neighbours in memory.
  template <class T>
  constexpr void run(std::int64_t item) const {
    const std::int64_t inner = from.by_columns() ? rows : columns;
    const std::int64_t outer = from.by_columns() ? columns : rows;
    const std::int64_t line = item / inner, within = item - line * inner;
    const std::int64_t matrix = count == 1 ? 0 : line / outer;
    const std::int64_t row = from.by_columns() ? within : line - matrix * outer;
    const std::int64_t column = from.by_columns() ? line - matrix * outer : within;
    const auto entry = conjugated_if(from.is_conjugated, from.at<Complex<T>>(matrix, row, column));
    const Complex<T> scale(static_cast<T>(factor), static_cast<T>(factor_imag));
    // A real factor must not turn an infinite part into a NaN in the other.
    const Complex<T> made = factor_imag != 0
                                ? scale * entry
                                : Complex<T>(scale.real * entry.real, scale.real * entry.imag);
    const std::int64_t first = turn != 0 ? 2 * row : row;
    to.at<T>(matrix, first, 2 * column) = made.real;
    to.at<T>(matrix, first, 2 * column + 1) = made.imag;
    if (turn == 0) return;
    to.at<T>(matrix, first + 1, 2 * column) = turn > 0 ? -made.imag : made.imag;
    to.at<T>(matrix, first + 1, 2 * column + 1) = turn > 0 ? made.real : -made.real;
  }
};

}  // namespace gemmlab
