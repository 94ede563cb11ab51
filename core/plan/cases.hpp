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

// The cases that are timed together.
struct Group {
  Task task;
  std::vector<Setup> setups;
};

// `kernels` holds users' kernels, which are always chosen, and the shipped ones.
std::vector<Setup> choose_setups(const std::vector<Kernel>& kernels, const Config& config,
                                 const Selection& selection);

// Compiles, in parallel, the modules that the setups lack.
void build_modules(std::vector<Setup>& setups);

// One task for each shape, setting and data type among the setups.
std::vector<Task> plan_tasks(const Config& config, const std::vector<Setup>& setups);

}  // namespace gemmlab
