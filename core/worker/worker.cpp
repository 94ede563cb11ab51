#include "worker/worker.hpp"

#include <numeric>

#include "measure/trial.hpp"
#include "support/errors.hpp"
#include "support/source_lines.hpp"
#include "support/stopwatch.hpp"
#include "worker/gpu_access.hpp"
#include "worker/link.hpp"
#include "worker/wire.hpp"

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

void require_built(const Installation& installation, const std::string& backend) {
  const fs::path note = installation.modules() / (backend + ".absent");
  if (fs::exists(note)) throw InputError("it was not built: {}", read_file(note));
  if (!fs::exists(installation.modules() / (backend + ".so")))
    throw InputError(
        "it is not built yet, as `make run` builds only what its own run needs; "
        "`make` builds the rest");
}

Outcome outcome_of_fault(const Ending& ending, double timeout, const CodeSite::Line& line) {
  if (ending.kind == Ending::Kind::kSilent) {
    return {.status = Status::kTimeout,
            .reason = fmt::format("it was still running after the timeout of {:g} s; look for a "
                                  "loop that never ends, or raise --timeout",
                                  timeout),
            .timeout = timeout};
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

Worker::Worker(Installation installation, bool in_process)
    : lines_(installation), link_(std::make_unique<Link>(std::move(installation), in_process)) {}
Worker::~Worker() = default;

void Worker::stop() {
  link_->stop();
  has_run_kernels_ = false;
}

const BackendStatus& Worker::probe(const BackendTraits& backend) {
  if (probed_.contains(backend.name)) return probed_.at(backend.name);
  BackendStatus status;
  status.name = backend.name;
  try {
    require_built(link_->installation(), backend.name);
    status = link_->ask({{"action", "probe"}, {"backend", backend.name}}).get<BackendStatus>();
  } catch (const InputError& error) {
    status.load_error = error.what();
  }
  std::error_code unreadable;
  status.driver_present = fs::exists(backend.driver_file, unreadable);
  if (status.driver_present && status.devices.empty()) status.obstacle = obstacle_to(backend);
  return probed_[backend.name] = std::move(status);
}

std::vector<Kernel> Worker::kernels_in(const BackendTraits& backend, const std::string& module) {
  return link_->ask({{"action", "kernels"}, {"backend", backend.name}, {"module", module}})
      .get<std::vector<Kernel>>();
}

DeviceInfo Worker::open(const DeviceChoice& device) {
  return link_->ask({{"action", "open"}, {"device", device}}).get<DeviceInfo>();
}

Fields Worker::measure_ceilings(const DeviceChoice& device) {
  return link_->ask({{"action", "ceilings"}, {"device", device}}).get<Fields>();
}

MatrixCheck Worker::check_matrix_instruction(const DeviceChoice& device) {
  return link_->ask({{"action", "check_matrix_instruction"}, {"device", device}})
      .get<MatrixCheck>();
}

void Worker::move_into_python(const std::string& program, bool on_gpu) {
  if (link_->in_process())
    throw InputError("--in-process cannot run a Python kernel, whose worker is Python itself");
  if (!find_program(program))
    throw InputError("Python kernels need {}, and there is no such program; name one with --python",
                     shown(program));
  const Installation& files = link_->installation();
  // It writes no .pyc files, and keeps nothing back of what a kernel prints.
  link_->use_command({program, "-B", "-u", files.python_bridge(), files.worker_library(),
                      files.modules(), on_gpu ? "gpu" : "cpu"});
  has_run_kernels_ = false;
  probed_.clear();  // PyTorch brings its own vendor's library
  try {
    link_->ask({{"action", "ask_python"}, {"question", {{"action", "start"}}}});
  } catch (const InputError& error) {
    throw InputError("{} cannot run Python kernels: {}", program, error.what());
  }
}

PythonSurvey Worker::survey_python() {
  return link_->ask({{"action", "ask_python"}, {"question", {{"action", "survey"}}}})
      .get<PythonSurvey>();
}

PythonFile Worker::read_python_file(const std::string& path, const std::string& pattern,
                                    const Strings& settable, double seconds) {
  const Stopwatch stopwatch;
  try {
    return link_
        ->ask({{"action", "read_python_file"},
               {"file", path},
               {"pattern", pattern},
               {"settable", settable}},
              seconds)
        .get<PythonFile>();
  } catch (const InputError&) {
    if (stopwatch.seconds() < seconds) throw;
    throw InputError(
        "importing it took over {:g} s. Put its tests and benchmarks under `if __name__ == "
        "\"__main__\":`, or raise --timeout",
        seconds);
  }
}

// One request for a trial.
struct Worker::Attempt {
  std::vector<std::optional<Outcome>> outcomes;  // of the entries that it finished
  Ending::Kind ending = Ending::Kind::kAnswered;
  // If it did not end well: what happened, and whose code was running.
  Outcome fault = {};
  std::optional<std::size_t> running = {};

  bool has_died = false;  // by its own doing

  // By another entry's fault.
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
  const Ending ending = link_->exchange(
      {{"action", "trial"},
       {"device", device},
       {"task", task},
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

// A trial looks for lost digits last, so one that ended early has not. The verdict stands, whatever
// another trial finds.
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
  // A kernel that damages the process's memory may end it later, in another's turn. Whichever ends
  // a fresh worker alone is at fault.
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

    // A death after a kernel's verdict, in a further launch of it, changes nothing.
    const bool is_settled = made.running && made.outcomes[*made.running];
    const std::size_t suspect = made.running ? sent[*made.running] : entries.size();
    if (made.has_died && !is_alone && !is_settled && (!made.running || !dies_alone(suspect))) {
      const auto is_at_fault = [&](std::size_t entry) {
        return entry != suspect && dies_alone(entry);
      };
      // Then nothing that the damaged worker found can be trusted.
      if (std::ranges::count_if(sent, is_at_fault) > 0) continue;
    }
    for (std::size_t at = 0; at < sent.size(); ++at) {
      if (const std::optional<Outcome>& outcome = made.outcomes[at])
        finish(sent[at], made.was_cut_short_for(at)
                             ? explained(*outcome, device, task, protocol, listed[at])
                             : *outcome);
    }
    // A crash that does not come again still counts.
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
