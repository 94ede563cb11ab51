// Chooses the kernels of a config, with their types and parameters.
#pragma once

#include "model/case.hpp"
#include "plan/config.hpp"

namespace gemmlab {

struct Selection {
  bool baseline_beside_user_kernels = true;
  // With no `dtype` given, take each kernel in every type that it has.
  bool every_dtype = false;
  // For a parameter with no values given, take all that are compiled in, not the default.
  bool every_built_value = false;
  // Users' kernels too must be named to be chosen.
  bool only_named = false;
  bool only_baseline = false;
};

// `kernels` holds users' kernels, which are always chosen, and the shipped ones.
std::vector<Setup> choose_setups(const std::vector<Kernel>& kernels, const Config& config,
                                 const Selection& selection);

}  // namespace gemmlab
