// The loop over tasks that `run`, `check` and `tune` share.
#pragma once

#include <functional>
#include <string>

#include "results/output.hpp"

namespace runner {

// Calls `run` for each task and sends its results to `output`, while it shows a progress bar. It
// finishes the output after an error or an interrupt too, so that what was measured is kept.
void run_tasks(const std::vector<gemmlab::Task>& tasks,
               const std::function<std::vector<gemmlab::Result>(const gemmlab::Task&)>& run,
               gemmlab::Output& output, const std::function<std::string()>& table = {});

}  // namespace runner
