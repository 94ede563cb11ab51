// Decides which problems a config is about.
#pragma once

#include "plan/config.hpp"

namespace gemmlab {

bool is_named_by(const Item& pattern, const std::string& variant);
// The baseline that the pattern spells out, of whichever problem, or null.
const Kernel* baseline_named_by(const Item& pattern, const std::vector<Kernel>& kernels);

// One config for each problem of each of the file's `cases`, or of the file if it has none. The
// problem is the one that is given, or else those of the kernels that are named. Each config has
// its problem's defaults, and only the variants and settings that are for it. A --variant leaves
// out the cases that it does not fit. Throws InputError for a setting or a variant that fits
// nothing.
std::vector<Config> configs_by_problem(const std::vector<Kernel>& kernels, const Layers& layers,
                                       bool without_gpu);

}  // namespace gemmlab
