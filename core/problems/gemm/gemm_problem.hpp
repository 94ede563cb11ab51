#pragma once

#include "problems/problem.hpp"

namespace gemmlab {

// C = alpha * A * B + beta * C, in any layout.
const Problem& gemm_problem();

// How A, B and C lie in memory.
std::array<GuardedMatrix::Extent, 3> gemm_extents(const Task& task);

}  // namespace gemmlab
