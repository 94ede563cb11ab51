#include "analysis/counting.hpp"

#include <spdlog/spdlog.h>

#include "profile/traffic.hpp"
#include "results/finding_text.hpp"
#include "results/task_text.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"

namespace runner {

using namespace gemmlab;

namespace {

// A kernel that fails only the access checks is still counted, if its launch ran to the end.
std::string why_not_counted(const Outcome& outcome) {
  const AccessReport report =
      outcome.accesses.value_or(AccessReport{.omission = "it is not GPU code"});
  if ((outcome.status != Status::kPass && !report.result_was_right) || report.was_stopped)
    return fmt::format("it is {}: {}", name_of(outcome.status), outcome.reason);
  if (!report.omission.empty()) return report.omission;
  return find_arch(outcome.arch)->has_known_banks
             ? ""
             : "gemmlab does not know the shared memory banks of " + outcome.arch;
}

}  // namespace

int count_requests(Job& job, const HotspotOptions& views) {
  Sweep& sweep = job.open_device();
  Protocol protocol = job.config().protocol;
  protocol.timed = false;
  protocol.watching = Watching::kChecksAndCounts;
  const std::vector<Group> groups = job.groups({.baseline_beside_user_kernels = false});
  std::vector<Trace> traces;
  int status = exit_code::kOk;
  for (const auto& [task, setups] : groups) {
    for (const Setup& setup : setups) {
      throw_if_interrupted();
      const std::string label = setup.name() + (groups.size() > 1 ? " " + task_name(task) : "");
      const Outcome outcome = sweep.run({task, {setup}}, protocol).front().outcome;
      const AccessReport report = outcome.accesses.value_or(AccessReport());
      if (is_failure(outcome.status)) status = exit_code::kCaseFailed;
      for (const AccessFinding& finding : report.findings)
        spdlog::warn("in {}:\n{}", label, trimmed(finding_text(finding)));
      if (const std::string reason = why_not_counted(outcome); !reason.empty()) {
        spdlog::warn("{} is not profiled; {}", label, reason);
      } else {
        traces.push_back(trace_of(report, label + " on " + outcome.arch));
      }
    }
  }
  if (!traces.empty()) views.show(traces);
  if (traces.empty() && status == exit_code::kOk) throw InputError("nothing could be profiled");
  return status;
}

}  // namespace runner
