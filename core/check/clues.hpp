// Evidence on why a result is wrong. A cause is named only if it accounts for the numbers.
#pragma once

#include <span>

#include "check/expectation.hpp"
#include "model/outcome.hpp"

namespace gemmlab {

// Other layouts are tried only for `dense` operands, whose pitches follow from the layout.
template <class T>
Clues find_clues(const Expectation<T>& product, const MatrixView<T>& c, GemmLayout layout,
                 bool dense);

template <class T>
bool is_finite(const MatrixView<T>& c);

// Describes the lower precision that would give these entries of a row of `c`. The text is empty if
// none would.
template <class T>
std::string lower_precision_in(const Expectation<T>& product, const MatrixView<T>& c,
                               std::size_t row, std::span<const std::size_t> columns);

}  // namespace gemmlab
