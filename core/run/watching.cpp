#include "run/watching.hpp"

#include "compile/compiler.hpp"
#include "plan/modules.hpp"
#include "problems/problem.hpp"
#include "results/finding_text.hpp"
#include "run/advice.hpp"
#include "support/parallel.hpp"

namespace gemmlab {
namespace {

// Emulated kernels can, and of host code only a user's C or C++.
bool can_be_watched(const Result& result, const Setup& setup) {
  const Status status = result.outcome.status;
  const Kernel& kernel = *setup.kernel;
  const bool is_users_host_code =
      result.device.emulated && kernel.origin == Origin::kSourceFile && kernel.script.empty();
  return (result.is_emulated() || is_users_host_code) && setup.refusal.empty() &&
         status != Status::kSkipped && status != Status::kTimeout;
}

// Puts the worst findings first, and keeps each mistake once. Notes are kept only where they may
// explain a wrong result.
std::vector<AccessFinding> distinct_findings(std::vector<AccessFinding> all, bool keeps_notes) {
  constexpr std::size_t kMostShown = 10;
  std::ranges::stable_sort(all, {}, &AccessFinding::severity);
  std::vector<AccessFinding> kept;
  for (AccessFinding& finding : all) {
    if (kept.size() < kMostShown && (keeps_notes || finding.severity != Severity::kNote) &&
        std::ranges::count(kept, finding.key(), &AccessFinding::key) == 0)
      kept.push_back(std::move(finding));
  }
  return kept;
}

void add_report(Outcome& outcome, AccessReport report, const Task& task, const Setup& setup) {
  const bool was_wrong = is_failure(outcome.status);
  report.findings =
      distinct_findings(std::move(report.findings), was_wrong && !report.has_errors());
  if (report.has_errors()) {
    const std::string found = finding_summary(report.findings.front());
    if (was_wrong) {
      outcome.reason = "it has " + found + "; " + outcome.reason;
    } else {
      outcome = {.status = Status::kWrong,
                 .reason = "its result is right here, but it has " + found,
                 .metrics = {.errors = 1},
                 .arch = outcome.arch};
      if (!setup.kernel->invocation.launched_by.empty())
        outcome = with_advice(outcome, task, setup);
      report.result_was_right = true;
    }
  }
  const auto in_step =
      std::ranges::find(report.findings, FindingKind::kLockstep, &AccessFinding::kind);
  if (outcome.status == Status::kWrong && in_step != report.findings.end()) {
    outcome = {.status = Status::kSkipped,
               .reason = "its result is wrong here, but it has " + finding_summary(*in_step) +
                         ". They do on an AMD GPU, and on the cpu backend only at a __syncwarp",
               .cause = Cause::kUndecided};
  }
  if (outcome.status != Status::kSkipped) outcome.accesses = std::move(report);
}

}  // namespace

void add_access_reports(std::span<Result> results, std::span<const Setup> setups,
                        const Protocol& protocol, const DeviceChoice& device, Worker& worker) {
  std::vector<BuiltModule> modules(results.size());
  parallel_each(results.size(), [&](std::size_t at) {
    if (can_be_watched(results[at], setups[at]))
      modules[at] = setups[at].kernel->build(values_to_build(setups[at], results[at].task),
                                             {.is_watched = true});
  });
  for (std::size_t at = 0; at < results.size(); ++at) {
    Result& result = results[at];
    if (!can_be_watched(result, setups[at])) continue;
    AccessReport report;
    if (modules[at].path.empty()) {
      report.omission = "it could not be built for that: " + first_error(modules[at].log);
    } else {
      Entry entry = Entry::of(setups[at], result.task);
      entry.module = modules[at].path;
      const Outcome watched = worker.run_trial(device, result.task, protocol, {entry}).front();
      report = watched.accesses.value_or(AccessReport{.omission = watched.reason});
    }
    add_report(result.outcome, std::move(report), result.task, setups[at]);
  }
}

bool may_rely_on_lockstep(const Result& result, const Setup& setup) {
  constexpr double kMostOperations = 1e8;  // which take a few seconds to watch
  const Arch* arch = find_arch(result.outcome.arch);
  return result.outcome.status == Status::kWrong && result.is_emulated() &&
         setup.kernel->uses_shared_memory && arch != nullptr && arch->is_amd() &&
         problem_named(result.task.problem).operations(result.task) <= kMostOperations;
}

}  // namespace gemmlab
