#pragma once

#include "problems/problem.hpp"

namespace gemmlab {

// C = alpha * A * B + beta * C, in any layout.
const Problem& gemm_problem();

}  // namespace gemmlab
