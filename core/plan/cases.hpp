// Chooses the kernels and multiplies the lists out.
#pragma once

#include "plan/kernel.hpp"

namespace gemmlab {

// A kernel with one value for each parameter, in one data type.
struct Setup {
  const Kernel* kernel = nullptr;
  std::string dtype;
  ParamValues params;
  std::string refusal = {};  // why it is skipped at every size
  BuiltModule module = {};
};

struct Selection {
  bool baseline_beside_user_kernels = true;
  // With no `dtype` given, take each kernel in every type that it has.
  bool every_dtype = false;
  // For a parameter with no values given, take all that are compiled in, not the default.
  bool every_built_value = false;
  // Users' kernels too must be named to be chosen.
  bool only_named = false;
};

// One problem's part of a config, or of one of its `cases`, with the kernels that it chooses.
struct Plan {
  Config config;
  std::vector<Setup> setups;
};

// The cases that are timed together.
struct Group {
  Task task;
  std::vector<Setup> setups;
};

// `kernels` holds users' kernels, which are always chosen, and the shipped ones.
std::vector<Setup> choose_setups(const std::vector<Kernel>& kernels, const Config& config,
                                 const Selection& selection);

// A kernel that only adds to C takes alpha = 1 and beta = 1, unless the config sets them.
Task fitted(Task task, const Setup& setup, const Config& config);

// One group for each task: each shape, key, setting and data type of the plans.
std::vector<Group> group_cases(const std::vector<Plan>& plans, int default_n);

}  // namespace gemmlab
