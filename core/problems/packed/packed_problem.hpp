#pragma once

#include "problems/problem.hpp"

namespace gemmlab {

// D = A * B + C modulo 2^32, with a B of 4, 8 or 16 bits.
const Problem& packed_problem();

}  // namespace gemmlab
