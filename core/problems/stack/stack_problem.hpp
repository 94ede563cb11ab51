#pragma once

#include "problems/problem.hpp"

namespace gemmlab {

// C += A * B for each entry of a stack of small blocks.
const Problem& stack_problem();
// Each block of a stack, transposed in place.
const Problem& transpose_problem();

}  // namespace gemmlab
