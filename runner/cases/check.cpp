// `runner check`: awkward cases, no timing, and the smallest failure that can be found.
#include <spdlog/spdlog.h>

#include "cases/case_options.hpp"
#include "cases/result_options.hpp"
#include "cases/task_loop.hpp"
#include "plan/device_choice.hpp"
#include "results/finding_text.hpp"
#include "results/text_table.hpp"
#include "run/shrinking.hpp"
#include "run/survey.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct CheckOptions {
  CaseOptions cases;
  ResultOptions results;
  bool no_access_checks = false;
};

// What the cases of one setup have shown so far.
struct Tally {
  Setup setup;
  int passed = 0, skipped = 0;
  std::string first_skip = {}, failure = {};
  std::vector<AccessFinding> warnings = {};  // of the cases that passed
  Strings notes = {};                        // their other warnings
  bool is_in_doubt = false;  // some case failed, perhaps only through a guessed launch
  int unwatched = 0;
  std::string first_omission = {};

  void add_pass(const Outcome& outcome) {
    ++passed;
    for (const std::string& note : outcome.warnings) add_once(notes, note);
    const std::optional<AccessReport>& report = outcome.accesses;
    if (!report) return;
    if (!report->omission.empty() && unwatched++ == 0) first_omission = report->omission;
    for (const AccessFinding& warning : report->findings) {
      if (std::ranges::count(warnings, warning.key(), &AccessFinding::key) == 0)
        warnings.push_back(warning);
    }
  }

  // What goes under the table.
  [[nodiscard]] std::string remarks() const {
    if (!failure.empty()) return "\n" + failure;
    const std::string name = printable(fmt::format("{} ({})", setup.name(), setup.dtype.name()));
    std::string text =
        warnings.empty() && notes.empty() ? "" : fmt::format("\n{} passes, with warnings:\n", name);
    for (const AccessFinding& warning : warnings) text += finding_text(warning);
    for (const std::string& note : notes) text += printable(note) + "\n";
    if (unwatched > 0)
      text += fmt::format("\nThe accesses of {} were not checked in {} of {} cases: {}\n", name,
                          unwatched, passed, printable(first_omission));
    return text;
  }
};

bool has_access_errors(const Result& result) {
  return result.outcome.accesses && result.outcome.accesses->has_errors();
}

class Check {
 public:
  Check(const JobRequest& request, Watching watching) : job_(request), watching_(watching) {}

  void run(Output& output) {
    sweep_ = &job_.open_device();
    protocol_ = job_.config().protocol;
    protocol_.timed = false;
    if (job_.config().given.contains("sustained"))
      spdlog::warn("`check` times nothing, so it makes no sustained launches; a plain run does");
    protocol_.watching = watching_;
    std::vector<Task> tasks;
    const std::vector<Plan> plans =
        job_.plans({.baseline_beside_user_kernels = false, .every_dtype = true});
    for (const Plan& plan : plans) add_cases(plan, tasks);
    output.set_subjects(subjects_of(plans));
    run_tasks(
        tasks, [this](const Task& task) { return check(task); }, output,
        [this] { return summary(); });
  }

  [[nodiscard]] bool has_faulty_files() const { return job_.has_faulty_files(); }

 private:
  void add_cases(const Plan& plan, std::vector<Task>& tasks) {
    for (const Setup& setup : plan.setups) {
      auto tally = std::ranges::find_if(tallies_, [&](const Tally& other) {
        return other.setup.kernel == setup.kernel && other.setup.dtype == setup.dtype &&
               other.setup.params == setup.params;
      });
      if (tally == tallies_.end()) tally = tallies_.insert(tally, {setup});

      // A file that names its sizes may count on them.
      Config config = plan.config;
      if (!config.has_sizes() && setup.kernel->usual_sizes != Sizes{})
        config.shapes = {setup.kernel->usual_sizes};
      for (const Task& awkward : awkward_tasks(config, setup, sweep_->device().emulated)) {
        const Task task = fitted(awkward, setup, config);
        if (is_for_long_side(task, config)) brief_.insert(task);
        if (is_for_long_batch(task, config)) long_batches_.insert(task);
        if (!takers_.contains(task)) tasks.push_back(task);
        takers_[task].insert(tally - tallies_.begin());
      }
    }
  }

  [[nodiscard]] bool has_given_sizes(const Kernel& kernel) const {
    return job_.config().has_sizes() || kernel.usual_sizes != Sizes{};
  }

  [[nodiscard]] Protocol brief_protocol() const {
    Protocol protocol = protocol_;
    protocol.is_brief = true;
    protocol.watching = Watching::kOff;
    return protocol;
  }

  // The access checks are slow, so a large case skips them if they have been done on a case that
  // differs only in its data.
  Protocol protocol_for(const Task& task) {
    constexpr double kLargeProduct = 1e6;
    if (brief_.contains(task)) {
      constexpr double kSecondsForLongBatch = 20;
      Protocol protocol = brief_protocol();
      if (long_batches_.contains(task) && sweep_->device().emulated)
        protocol.timeout = std::min(protocol.timeout, kSecondsForLongBatch);
      return protocol;
    }
    Task but_for_data = task;
    but_for_data.settings.inputs.clear();
    Protocol protocol = protocol_;
    if (1.0 * task.m * task.n * task.k * task.settings.batch_count > kLargeProduct &&
        !watched_.emplace(but_for_data, takers_.at(task)).second)
      protocol.watching = Watching::kOff;
    return protocol;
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
    std::vector<Result> results = sweep_->run({task, remaining}, protocol_for(task));
    for (std::size_t i = 0; i < results.size(); ++i) {
      Tally& tally = *tallies[i];
      Result& result = results[i];
      if (long_batches_.contains(task)) excuse_limit_on_batches(result, tally);
      if (result.has_failed()) {
        result = smallest_failure(task, remaining[i], result);
        tally.failure = failure_text(result, *tally.setup.kernel);
      } else if (result.passed()) {
        tally.add_pass(result.outcome);
      } else if (tally.skipped++ == 0 || result.outcome.is_excused()) {
        tally.is_in_doubt = tally.is_in_doubt || result.outcome.is_excused();
        tally.first_skip = result.outcome.reason;
      }
    }
    return results;
  }

  // Most kernels put the batch along grid.z. That limits them, but the launch is refused openly, so
  // they are not wrong.
  void excuse_limit_on_batches(Result& result, Tally& tally) const {
    const Outcome& outcome = result.outcome;
    if (outcome.status == Status::kTimeout && sweep_->device().emulated) {
      result.outcome = {.status = Status::kSkipped,
                        .reason = "so long a batch is too slow to emulate",
                        .cause = Cause::kTooLarge};
      return;
    }
    const bool wrote_nothing = outcome.clues &&
                               outcome.metrics.errors == result.task.settings.batch_count &&
                               outcome.clues->written_rows == 0;
    if (outcome.status != Status::kFailed && !wrote_nothing) return;
    const std::string note = fmt::format(
        "it cannot run a batch of {} matrices: {}", result.task.settings.batch_count,
        wrote_nothing ? "it writes nothing then, as if its launch were refused" : outcome.reason);
    add_once(tally.notes, note);
    result.outcome = {Status::kSkipped, note};
  }

  [[nodiscard]] std::string failure_text(const Result& result, const Kernel& kernel) const {
    if (kernel.is_faulty())
      return fmt::format("{}: {}\n", result.variant, printable(first_error(result.outcome.reason)));
    const AccessReport accesses = result.outcome.accesses.value_or(AccessReport());
    std::string text =
        fmt::format("{}: {} at {}: {}\n", result.variant, name_of(result.outcome.status),
                    shape_text(result.task.sizes()), printable(result.outcome.reason));
    for (const AccessFinding& finding : accesses.findings) text += finding_text(finding);
    text += fmt::format("  repeat: {}\n", result.repeat);
    constexpr int kMostBlocks = 65535;
    if (std::max(result.task.m, result.task.n) > kMostBlocks)
      return text + (result.outcome.status == Status::kFailed
                         ? "  On NVIDIA, grid.y and grid.z may reach only 65535. Put the long side "
                           "on grid.x, or give a block more of it.\n"
                         : "");
    if (!result.outcome.passing_flags.empty()) return text;
    const auto comes_with_ragged_sizes = [](const AccessFinding& finding) {
      return !finding.is_in_shared_memory && (finding.kind == FindingKind::kOutOfBounds ||
                                              finding.kind == FindingKind::kMisaligned);
    };
    // The smallest failure keeps only the settings that it needs.
    if (kernel.reads_as_told &&
        (result.task.settings.has_padding() || result.task.settings.batch_gap > 0) &&
        !job_.config().given.contains("pad"))
      return text + "  If it is meant only for matrices with no padding, add --pad 0.\n";
    const Settings& settings = result.task.settings;
    const bool needs_odd_values = settings.alpha != 1 || settings.alpha_imag != 0 ||
                                  settings.beta_imag != 0 ||
                                  (settings.beta != 0 && settings.beta != 1) ||
                                  settings.inputs != Settings().inputs || settings.batch_count > 1;
    if (kernel.reads_as_told && !kernel.spec.multiples && !result.outcome.passing_precision &&
        !needs_odd_values && !has_given_sizes(kernel) &&
        (!accesses.has_errors() || std::ranges::any_of(accesses.findings, comes_with_ragged_sizes)))
      text +=
          "  If it is meant only for multiples of some sizes, state them, as in --multiple "
          "64x64x8.\n";
    return text;
  }

  Result smallest_failure(const Task& task, const Setup& setup, Result failure) {
    // Each attempt at a hang costs a whole timeout, each at a specialised kernel a compilation,
    // and each at a crash a new worker.
    const int attempts = setup.kernel->is_faulty()                    ? 0
                         : failure.outcome.status == Status::kTimeout ? 1
                         : setup.kernel->built_for != Sizes{}         ? 8
                         : failure.outcome.status == Status::kCrashed ? 30
                                                                      : 200;
    const auto fails = [&](const Task& candidate) {
      Result result =
          sweep_->run({candidate, {setup}}, brief_.contains(task) ? brief_protocol() : protocol_)
              .front();
      // If the access checks found the faulty line, a smaller case counts only if they find one
      // too.
      if (!result.has_failed() || (has_access_errors(failure) && !has_access_errors(result)))
        return false;
      // A kernel that is meant for the given sizes may fail at others for another reason.
      if (has_given_sizes(*setup.kernel) && !is_same_fault(failure.outcome, result.outcome))
        return false;
      failure = std::move(result);
      return true;
    };
    const Task smallest = shrink(task, setup, fails, attempts);
    failure.repeat = repeat_command(smallest, setup);
    if (failure.outcome.draw != 0)
      failure.repeat += fmt::format(" --draw {}", failure.outcome.draw);
    return failure;
  }

  std::string repeat_command(const Task& task, const Setup& setup) {
    return shell_line(
               {program_invocation_name, "check", "--device", device_label(sweep_->device())}) +
           " " + shell_line(case_flags(task, setup, job_)) +
           (watching_ == Watching::kOff ? " --no-access-checks" : "");
  }

  [[nodiscard]] std::string summary() const {
    TextTable table(
        {"variant", "params", "dtype", "verdict", ">passed", ">skipped", "first skipped because"});
    std::string remarks;
    for (const Tally& tally : tallies_) {
      const std::string verdict =
          !tally.failure.empty()
              ? "FAIL"
              : name_of(tally.passed > 0 && !tally.is_in_doubt ? Status::kPass : Status::kSkipped);
      table.add({tally.setup.kernel->name, describe(tally.setup.params), tally.setup.dtype.name(),
                 verdict, std::to_string(tally.passed), std::to_string(tally.skipped),
                 tally.first_skip});
      remarks += tally.remarks();
    }
    return fmt::format("{} ({})\n\n{}{}", sweep_->device().name, device_label(sweep_->device()),
                       table.render(), remarks);
  }

  Job job_;
  Sweep* sweep_ = nullptr;
  Watching watching_;
  Protocol protocol_;
  std::vector<Tally> tallies_;
  // For each task, the setups that run it, as indices into `tallies_`.
  std::map<Task, std::set<std::size_t>> takers_;
  std::set<Task> brief_, long_batches_;
  std::set<std::pair<Task, std::set<std::size_t>>> watched_;
};

}  // namespace

Command check_command() {
  const auto options = std::make_shared<CheckOptions>();
  Command command{"check",
                  "Test kernels on awkward shapes, pitches and data, without timing them",
                  {},
                  [options] {
                    JobRequest request = options->cases.request();
                    request.on_error = options->results.on_error();
                    Check check(request,
                                options->no_access_checks ? Watching::kOff : Watching::kChecks);
                    Output output(options->results.output);
                    check.run(output);
                    return options->results.exit_status(output.totals(), check.has_faulty_files());
                  }};
  options->cases.declare(command.options);
  options->results.declare(command.options);
  command.options.push_back({"--no-access-checks", "",
                             "On the cpu backend, do not look for races and bad accesses",
                             &options->no_access_checks});
  return command;
}

}  // namespace runner
