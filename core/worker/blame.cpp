// Runs a trial in the worker, and finds the case at fault when the worker dies or hangs.
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <numeric>

#include "measure/trial.hpp"
#include "support/source_lines.hpp"
#include "support/stopwatch.hpp"
#include "worker/link.hpp"
#include "worker/wire.hpp"
#include "worker/worker.hpp"

namespace gemmlab {
namespace {

// Follows a trial's announcements, and charges the time between them to the case that is running.
class Ledger {
 public:
  Ledger(std::size_t cases, double timeout) : spent_(cases), timeout_(timeout) {}

  void switch_to(int next) {
    if (running_ != TrialObserver::kNobody) spent_.at(running_) += since_switch_.seconds();
    running_ = next;
    since_switch_ = {};
  }

  void restart_timeout() {
    spent_.at(running_) = 0;
    since_switch_ = {};
  }

  [[nodiscard]] int running() const { return running_; }
  [[nodiscard]] double patience() const {
    return running_ == TrialObserver::kNobody
               ? kHarnessPatience
               : timeout_ - spent_.at(running_) - since_switch_.seconds();
  }

 private:
  std::vector<double> spent_;
  double timeout_;
  int running_ = TrialObserver::kNobody;
  Stopwatch since_switch_;
};

Outcome outcome_of_fault(const Ending& ending, double timeout, const CodeSite::Line& line) {
  if (ending.kind == Ending::Kind::kSilent) {
    return {.status = Status::kTimeout,
            .reason = fmt::format("it was still running after the timeout of {:g} s; look for a "
                                  "loop that never ends, or raise --timeout",
                                  timeout),
            .metrics = {.timeout_s = timeout}};
  }
  if (ending.kind != Ending::Kind::kDied) return {Status::kFailed, ending.error};
  return {Status::kCrashed,
          fmt::format("it ended the worker{} with {}{}",
                      line.file.empty() ? "" : " at " + SourcePlace{line.file, line.line}.brief(),
                      describe_exit(ending.wait_status),
                      is_memory_fault(ending.wait_status)
                          ? ", which is a memory fault; check its indices and edge tests"
                          : "")};
}

}  // namespace

// One request for a trial.
struct Worker::Attempt {
  std::vector<std::optional<Outcome>> outcomes;  // of the entries that it finished
  Ending::Kind ending = Ending::Kind::kAnswered;
  // If it did not end well: what happened, and whose code was running.
  Outcome fault = {};
  std::optional<std::size_t> running = {};

  bool has_died = false;  // it crashed, and was not killed from outside

  // Whether the trial ended early while some other code than this entry's was running.
  [[nodiscard]] bool was_cut_short_for(std::size_t entry) const {
    return ending != Ending::Kind::kAnswered && running != entry;
  }
  [[nodiscard]] bool is_complete() const {
    return std::ranges::count(outcomes, false, &std::optional<Outcome>::has_value) == 0;
  }
};

Worker::Attempt Worker::attempt(const DeviceChoice& device, const Task& task,
                                const Protocol& protocol, const std::vector<Entry>& entries) {
  Attempt made{std::vector<std::optional<Outcome>>(entries.size())};
  Ledger ledger(entries.size(), protocol.timeout);
  CodeSite crash_site;
  has_run_kernels_ = true;
  for (const Entry& entry : entries) loaded_.insert(entry.module);
  const Ending ending = link_->exchange(
      {{"action", "trial"},
       {"device", device},
       {"task", task},
       {"expression", expressions_[task.settings.activation]},
       {"own_matrices", own_matrices_},
       {"protocol", protocol},
       {"entries", entries}},
      [&](const Json& event) {
        if (event.contains("running")) ledger.switch_to(event["running"].get<int>());
        if (event.contains("restart_timeout")) ledger.restart_timeout();
        if (event.contains("crashed_at")) event["crashed_at"].get_to(crash_site.offsets);
        if (event.contains("finished"))
          made.outcomes.at(event["finished"].get<std::size_t>()) = event["outcome"].get<Outcome>();
      },
      [&] { return ledger.patience(); });
  for (std::size_t at = 0; at < entries.size(); ++at) {
    std::optional<Outcome>& outcome = made.outcomes[at];
    if (outcome && outcome->accesses) lines_.fill_in(entries[at].module, *outcome->accesses);
  }
  made.ending = ending.kind;
  made.has_died = ending.kind == Ending::Kind::kDied && !was_killed(ending.wait_status);
  if (ending.kind == Ending::Kind::kAnswered && made.is_complete()) return made;
  stop();
  if (ledger.running() != TrialObserver::kNobody) {
    made.running = ledger.running();
    lines_.fill_in(entries.at(ledger.running()).module, {&crash_site});
  }
  made.fault = outcome_of_fault(ending, protocol.timeout, crash_site.innermost());
  return made;
}

// A trial looks for lost digits last, so a trial that ended early has not done so. This runs a
// wrong kernel again to look for them. The kernel stays wrong whatever that run finds.
Outcome Worker::explained(const Outcome& outcome, const DeviceChoice& device, const Task& task,
                          const Protocol& protocol, const Entry& entry) {
  if (outcome.status != Status::kWrong || link_->in_process()) return outcome;
  const std::optional<Outcome> again = attempt(device, task, protocol, {entry}).outcomes.front();
  stop();  // a wrong kernel may have damaged it
  return again && again->passing_precision ? *again : outcome;
}

std::vector<Outcome> Worker::run_trial(const DeviceChoice& device, const Task& task,
                                       const Protocol& protocol,
                                       const std::vector<Entry>& entries) {
  std::vector<Outcome> outcomes(entries.size());
  std::vector<std::size_t> unfinished(entries.size());
  std::iota(unfinished.begin(), unfinished.end(), 0);
  const auto finish = [&](std::size_t entry, Outcome outcome) {
    outcomes[entry] = std::move(outcome);
    std::erase(unfinished, entry);
  };
  // A kernel that damages the process's memory may crash it later, while another kernel runs. So a
  // kernel is at fault if it crashes a fresh worker on its own.
  const auto dies_alone = [&](std::size_t entry) {
    stop();
    const Attempt alone = attempt(device, task, protocol, {entries[entry]});
    if (alone.has_died) finish(entry, alone.fault);
    return alone.has_died;
  };
  while (!unfinished.empty()) {
    const std::vector<std::size_t> sent = unfinished;
    std::vector<Entry> listed;
    for (const std::size_t entry : sent) listed.push_back(entries[entry]);
    const bool is_alone = sent.size() == 1 && !has_run_kernels_;
    const Attempt made = attempt(device, task, protocol, listed);

    // A kernel that already has its verdict keeps it, even if a later launch of it crashes.
    const bool is_settled = made.running && made.outcomes[*made.running];
    const std::size_t suspect = made.running ? sent[*made.running] : entries.size();
    if (made.has_died && !is_alone && !is_settled && (!made.running || !dies_alone(suspect))) {
      const auto is_at_fault = [&](std::size_t entry) {
        return entry != suspect && dies_alone(entry);
      };
      // If another kernel damaged the worker, none of this attempt's outcomes can be trusted.
      if (std::ranges::count_if(sent, is_at_fault) > 0) continue;
    }
    for (std::size_t at = 0; at < sent.size(); ++at) {
      if (const std::optional<Outcome>& outcome = made.outcomes[at])
        finish(sent[at], made.was_cut_short_for(at)
                             ? explained(*outcome, device, task, protocol, listed[at])
                             : *outcome);
    }
    // A crash counts even if it does not happen again.
    if (std::ranges::binary_search(unfinished, suspect)) finish(suspect, made.fault);
    if (is_alone && made.has_died && !made.running) finish(sent[0], made.fault);
    if (made.running && !link_->in_process()) continue;
    const std::string cause =
        link_->in_process() && made.ending == Ending::Kind::kDeviceLost
            ? "another kernel's fault lost the device, and --in-process cannot start again"
            : "the harness failed outside any kernel: " + made.fault.reason;
    while (!unfinished.empty()) finish(unfinished.front(), {Status::kFailed, cause});
  }
  return outcomes;
}

}  // namespace gemmlab
