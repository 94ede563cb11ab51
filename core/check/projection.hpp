// Freivalds' test, which covers every entry of C at O(N^2): for a random vector x, each row of
// C x must agree with that of alpha A (B x) + (beta C0 + bias) x.
#pragma once

#include <vector>

#include "check/expectation.hpp"

namespace gemmlab {

// The rows of `c` that hold a wrong entry, in order. A right row is never among them.
template <class T>
std::vector<std::size_t> rows_that_disagree(const Expectation<T>& product, const MatrixView<T>& c);

}  // namespace gemmlab
