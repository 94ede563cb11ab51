// The one way from a config and the flags to cases, for every command.
#pragma once

#include <span>

#include "plan/setups.hpp"

namespace gemmlab {

// One problem's part of a config, or of one of its `cases`, with the kernels that it chooses.
struct Plan {
  Config config;
  std::vector<Setup> setups;
};

// Throws InputError if the total over a config's `cases` is too large.
void require_within_limit(double cases);

// Also builds the modules of the chosen setups.
std::vector<Plan> make_plans(const std::vector<Kernel>& kernels, const Layers& layers,
                             bool without_gpu, Selection selection);

// Gives the task the sizes and settings that the kernel is meant for, unless the config sets those.
Task fitted(Task task, const Setup& setup, const Config& config);

// One group for each task: each shape, setting and element type of the plans.
std::vector<Group> group_cases(std::span<const Plan> plans, int default_n);

}  // namespace gemmlab
