// `runner check`: awkward tasks, and the search for a small one that still fails.
#pragma once

#include <functional>

#include "plan/config.hpp"

namespace gemmlab {

// A key that the config sets replaces the survey's own choices for it. `layouts` are those that
// the kernel declares.
std::vector<Task> awkward_tasks(const Config& config, ElementType dtype,
                                const std::vector<GemmLayout>& layouts);

// Returns the simplest task that it finds for which `fails` holds, asking at most `most_attempts`
// times.
Task shrink(Task failing, const std::function<bool(const Task&)>& fails, int most_attempts);

}  // namespace gemmlab
