// A progress bar on standard error, when that is a terminal.
#pragma once

#include <functional>
#include <string>

#include "results/output.hpp"
#include "support/stopwatch.hpp"

namespace runner {

class Progress {
 public:
  explicit Progress(std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  // Shows that the next task has started.
  void begin(const gemmlab::Task& task);
  // Before anything else is written to the terminal.
  void clear() const;

 private:
  std::size_t total_, done_ = 0;
  bool visible_;
  gemmlab::Stopwatch stopwatch_;
};

// Calls `run` for each task and sends its results to `output`. That is finished on an error or
// an interrupt too, so what was measured is kept.
void run_tasks(const std::vector<gemmlab::Task>& tasks,
               const std::function<std::vector<gemmlab::Result>(const gemmlab::Task&)>& run,
               gemmlab::Output& output, const std::function<std::string()>& table = {});

}  // namespace runner
