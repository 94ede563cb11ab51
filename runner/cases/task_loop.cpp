#include "cases/task_loop.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "support/machine.hpp"
#include "support/process.hpp"
#include "support/stopwatch.hpp"

namespace runner {
namespace {

// A progress bar on standard error, when that is a terminal.
class Progress {
 public:
  explicit Progress(std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  // Shows that the next task has started.
  void begin(const gemmlab::Task& task);
  // Call this before anything else is written to the terminal.
  void clear() const;

 private:
  std::size_t total_, done_ = 0;
  bool visible_;
  gemmlab::Stopwatch stopwatch_;
};

Progress::Progress(std::size_t total)
    : total_(total),
      visible_(isatty(STDERR_FILENO) != 0 && gemmlab::environment("TERM") != "dumb" &&
               spdlog::should_log(spdlog::level::info)) {}

void Progress::begin(const gemmlab::Task& task) {
  constexpr std::size_t kWidth = 24;
  const std::size_t filled = kWidth * done_ / total_;
  const auto seconds = static_cast<long>(stopwatch_.seconds());
  ++done_;
  if (!visible_) return;
  fmt::print(stderr, "\r[{}{}] {}/{}  {} {}  {} s\x1b[K", std::string(filled, '#'),
             std::string(kWidth - filled, '.'), done_, total_, task.dtype.name(),
             gemmlab::shape_text(task.sizes()), seconds);
}

void Progress::clear() const {
  if (visible_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace

void run_tasks(const std::vector<gemmlab::Task>& tasks,
               const std::function<std::vector<gemmlab::Result>(const gemmlab::Task&)>& run,
               gemmlab::Output& output, const std::function<std::string()>& table) {
  try {
    Progress progress(tasks.size());
    for (const gemmlab::Task& task : tasks) {
      gemmlab::throw_if_interrupted();
      progress.begin(task);
      const std::vector<gemmlab::Result> results = run(task);
      progress.clear();
      output.add(results);
    }
  } catch (...) {
    output.finish(table);
    throw;
  }
  output.finish(table);
}

}  // namespace runner
