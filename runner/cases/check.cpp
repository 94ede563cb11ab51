// `runner check`: awkward cases, no timing, and the smallest failure that can be found.
#include <spdlog/spdlog.h>

#include "cases/case_options.hpp"
#include "cases/progress.hpp"
#include "plan/device_choice.hpp"
#include "results/text_table.hpp"
#include "run/survey.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct CheckOptions {
  CaseOptions cases;
  ResultOptions results;
};

struct Tally {
  Setup setup;
  int passed = 0, skipped = 0;
  std::string first_skip = {}, failure = {};
};

class Check {
 public:
  explicit Check(const JobRequest& request) : job_(request), cache_dir_(request.cache_dir) {}

  void run(Output& output) {
    sweep_ = &job_.open_device();
    protocol_ = job_.config().protocol;
    protocol_.timed = false;
    std::vector<Task> tasks;
    for (const Plan& plan :
         job_.plans({.baseline_beside_user_kernels = false, .every_dtype = true}))
      add_cases(plan, tasks);
    run_tasks(
        tasks, [this](const Task& task) { return check(task); }, output,
        [this] { return summary(); });
  }

 private:
  void add_cases(const Plan& plan, std::vector<Task>& tasks) {
    for (const Setup& setup : plan.setups) {
      auto tally = std::ranges::find_if(tallies_, [&](const Tally& other) {
        return other.setup.kernel == setup.kernel && other.setup.dtype == setup.dtype &&
               other.setup.params == setup.params;
      });
      if (tally == tallies_.end()) tally = tallies_.insert(tally, {setup});

      for (const Task& awkward : awkward_tasks(plan.config, setup)) {
        const Task task = fitted(awkward, setup, plan.config);
        if (!takers_.contains(task)) tasks.push_back(task);
        takers_[task].insert(tally - tallies_.begin());
      }
    }
  }

  // A setup is dropped at its first failure: one small case says more than fifty large ones.
  std::vector<Result> check(const Task& task) {
    std::vector<Setup> remaining;
    std::vector<Tally*> tallies;
    for (const std::size_t taker : takers_.at(task)) {
      Tally& tally = tallies_[taker];
      if (!tally.failure.empty() || (!tally.setup.refusal.empty() && tally.skipped > 0)) continue;
      remaining.push_back(tally.setup);
      tallies.push_back(&tally);
    }
    std::vector<Result> results = sweep_->run({task, remaining}, protocol_);
    for (std::size_t i = 0; i < results.size(); ++i) {
      Tally& tally = *tallies[i];
      Result& result = results[i];
      if (result.has_failed()) {
        result = smallest_failure(task, remaining[i], result);
        tally.failure = fmt::format("{}: {} at {}: {}\n  repeat: {}\n", result.variant,
                                    name_of(result.outcome.status), shape_text(result.task.sizes()),
                                    printable(result.outcome.reason), result.repeat);
        const Kernel& kernel = *tally.setup.kernel;
        if (kernel.reads_as_told && !kernel.spec.multiples && !result.outcome.passing_precision &&
            !job_.config().has_sizes())
          tally.failure +=
              "  If it is meant only for multiples of some sizes, state them, as in --multiple "
              "64x64x8.\n";
      } else if (result.passed()) {
        ++tally.passed;
      } else if (tally.skipped++ == 0) {
        tally.first_skip = result.outcome.reason;
      }
    }
    return results;
  }

  Result smallest_failure(const Task& task, const Setup& setup, Result failure) {
    // Each attempt at a hang costs a whole timeout, each at a specialised kernel a compilation,
    // and each at a crash a new worker.
    const int attempts = failure.outcome.status == Status::kTimeout   ? 1
                         : setup.kernel->built_for != Sizes{}         ? 8
                         : failure.outcome.status == Status::kCrashed ? 30
                                                                      : 200;
    const auto fails = [&](const Task& candidate) {
      Result result = sweep_->run({candidate, {setup}}, protocol_).front();
      if (!result.has_failed()) return false;
      failure = std::move(result);
      return true;
    };
    const Task smallest = shrink(task, setup, fails, attempts);
    failure.repeat = repeat_command(smallest, setup);
    return failure;
  }

  std::string repeat_command(const Task& task, const Setup& setup) {
    return shell_line(
               {program_invocation_name, "check", "--device", device_label(sweep_->device())}) +
           " " + shell_line(case_flags(task, setup, job_.config(), cache_dir_));
  }

  [[nodiscard]] std::string summary() const {
    TextTable table(
        {"variant", "params", "dtype", "verdict", ">passed", ">skipped", "first skipped because"});
    std::string failures;
    for (const Tally& tally : tallies_) {
      const std::string verdict =
          !tally.failure.empty() ? "FAIL"
                                 : name_of(tally.passed > 0 ? Status::kPass : Status::kSkipped);
      table.add({tally.setup.kernel->name, describe(tally.setup.params), tally.setup.dtype.name(),
                 verdict, std::to_string(tally.passed), std::to_string(tally.skipped),
                 tally.first_skip});
      if (!tally.failure.empty()) failures += "\n" + tally.failure;
    }
    return fmt::format("{} ({})\n\n{}{}", sweep_->device().name, device_label(sweep_->device()),
                       table.render(), failures);
  }

  Job job_;
  Sweep* sweep_ = nullptr;
  std::string cache_dir_;
  Protocol protocol_;
  std::vector<Tally> tallies_;
  std::map<Task, std::set<std::size_t>> takers_;  // places in `tallies_`
};

}  // namespace

Command check_command() {
  const auto options = std::make_shared<CheckOptions>();
  Command command{"check",
                  "Test kernels on awkward shapes, pitches and data, without timing them",
                  {},
                  [options] {
                    Check check(options->cases.request());
                    Output output(options->results.output);
                    check.run(output);
                    return options->results.exit_status(output.totals());
                  }};
  options->cases.declare(command.options);
  options->results.declare(command.options);
  return command;
}

}  // namespace runner
