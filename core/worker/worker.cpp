#include "worker/worker.hpp"

#include <numeric>

#include "measure/trial.hpp"
#include "support/errors.hpp"
#include "support/stopwatch.hpp"
#include "worker/crash_site.hpp"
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

Outcome outcome_of_fault(const Ending& ending, double timeout, const std::string& line) {
  if (ending.kind == Ending::Kind::kSilent) {
    return {Status::kTimeout, fmt::format("it was still running after the timeout of {:g} s; look "
                                          "for a loop that never ends, or raise --timeout",
                                          timeout)};
  }
  if (ending.kind != Ending::Kind::kDied) return {Status::kFailed, ending.error};
  return {Status::kCrashed,
          fmt::format("it ended the worker{} with {}{}", line.empty() ? "" : " at " + line,
                      describe_exit(ending.wait_status),
                      is_memory_fault(ending.wait_status)
                          ? ", which is a memory fault; check its indices and edge tests"
                          : "")};
}

}  // namespace

Worker::Worker(Installation installation, bool in_process)
    : link_(std::make_unique<Link>(std::move(installation), in_process)) {}
Worker::~Worker() = default;

void Worker::stop() { link_->stop(); }

const BackendStatus& Worker::probe(const BackendTraits& backend) {
  if (probed_.contains(backend.name)) return probed_.at(backend.name);
  BackendStatus status;
  status.name = backend.name;
  const fs::path note = link_->installation().modules() / (backend.name + ".absent");
  try {
    if (fs::exists(note)) throw InputError("it was not built: {}", read_file(note));
    status = link_->ask({{"action", "probe"}, {"backend", backend.name}}).get<BackendStatus>();
  } catch (const InputError& error) {
    status.load_error = error.what();
  }
  std::error_code unreadable;
  status.driver_present = fs::exists(backend.driver_file, unreadable);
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
  while (!unfinished.empty()) {
    const std::vector<std::size_t> sent = unfinished;
    Json listed = Json::array();
    for (const std::size_t entry : sent) listed.push_back(entries[entry]);

    Ledger ledger(sent.size(), protocol.timeout);
    std::vector<std::uint64_t> crash_site;
    const Ending ending = link_->exchange(
        {{"action", "trial"},
         {"device", device},
         {"task", task},
         {"protocol", protocol},
         {"entries", listed}},
        [&](const Json& event) {
          if (event.contains("running")) ledger.switch_to(event["running"].get<int>());
          if (event.contains("crashed_at")) event["crashed_at"].get_to(crash_site);
          if (event.contains("finished"))
            finish(sent.at(event["finished"].get<std::size_t>()), event["outcome"].get<Outcome>());
        },
        [&] { return ledger.patience(); });
    if (ending.kind == Ending::Kind::kAnswered && unfinished.empty()) break;

    stop();
    const bool has_culprit = ledger.running() != TrialObserver::kNobody;
    const Outcome fault =
        outcome_of_fault(ending, protocol.timeout,
                         has_culprit ? crash_line(entries[sent.at(ledger.running())].module,
                                                  crash_site, link_->installation())
                                     : "");
    if (has_culprit && std::ranges::binary_search(unfinished, sent.at(ledger.running())))
      finish(sent.at(ledger.running()), fault);
    if (has_culprit && !link_->in_process()) continue;
    const std::string cause =
        link_->in_process() && ending.kind == Ending::Kind::kDeviceLost
            ? "another kernel's fault lost the device, and --in-process cannot start again"
            : "the harness failed outside any kernel: " + fault.reason;
    while (!unfinished.empty()) finish(unfinished.front(), {Status::kFailed, cause});
  }
  return outcomes;
}

}  // namespace gemmlab
