#pragma once

#include "problems/problem.hpp"

namespace gemmlab {

// C = alpha * A * B + beta * C, row-major.
const Problem& gemm_problem();

}  // namespace gemmlab
