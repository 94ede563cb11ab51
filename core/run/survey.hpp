// The awkward tasks of `runner check`.
#pragma once

#include "model/case.hpp"
#include "plan/config.hpp"

namespace gemmlab {

// Rounds the sides up to the multiples in `limits`. With `widens`, a large side becomes at least
// twice its multiple, so that the kernel's loop over tiles runs more than once.
Sizes rounded_up(const Sizes& sizes, const Limits& limits, bool widens);

// A key that the config sets replaces the survey's own choices for it. The sizes are rounded up to
// the multiples that the user has stated.
std::vector<Task> awkward_tasks(const Config& config, const Setup& setup, bool is_emulated);

// Whether the survey has it only for its long side, which one launch is enough to test.
bool is_for_long_side(const Task& task, const Config& config);

// The same, for its batch of more matrices than a grid has along y or z.
bool is_for_long_batch(const Task& task, const Config& config);

}  // namespace gemmlab
