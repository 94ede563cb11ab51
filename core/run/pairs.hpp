// A few combinations that hold every pair of values, where all combinations would be too many.
#pragma once

#include <cstddef>
#include <vector>

namespace gemmlab {

using Combination = std::vector<std::size_t>;  // the number of a value, for each factor

// `counts` has the number of values of each factor. There must be at least two factors.
std::vector<Combination> covering_pairs(const std::vector<std::size_t>& counts);

}  // namespace gemmlab
