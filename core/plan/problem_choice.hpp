// Decides which problems a config is about.
#pragma once

#include "plan/kernel.hpp"

namespace gemmlab {

bool is_named_by(const Item& pattern, const std::string& variant);

// One config for each problem: the one that is given, or else those of the kernels that are named.
// Each has its problem's defaults, and only the variants and keys that are for it. Throws
// InputError for a key that none of them takes.
std::vector<Config> split_by_problem(const std::vector<Kernel>& kernels, const Config& config);

}  // namespace gemmlab
