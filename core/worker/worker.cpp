#include "worker/worker.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "support/errors.hpp"
#include "support/stopwatch.hpp"

namespace gemmlab {
namespace {

// For work that is not a kernel's: starting a runtime, or making the data of a very large case.
constexpr double kHarnessPatience = 900;

bool is_last(const Json& event) {
  return event.contains("result") || event.contains("error") || event.contains("lost");
}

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

// What kernels print goes to standard error, as standard output holds results only.
class OutputToLog {
 public:
  OutputToLog() { dup2(STDERR_FILENO, STDOUT_FILENO); }
  OutputToLog(const OutputToLog&) = delete;
  OutputToLog& operator=(const OutputToLog&) = delete;
  ~OutputToLog() {
    std::fflush(stdout);
    dup2(results_.get(), STDOUT_FILENO);
  }

 private:
  FileDescriptor results_{dup(STDOUT_FILENO)};
};

Outcome outcome_of_fault(const Json& ending, double timeout) {
  if (ending.contains("silent")) {
    return {status::kTimeout, fmt::format("it was still running after the timeout of {:g} s; look "
                                          "for a loop that never ends, or raise --timeout",
                                          timeout)};
  }
  if (!ending.contains("died"))
    return {status::kFailed, ending.value("error", "the device was lost")};
  const auto how = ending["died"].get<std::string>();
  const bool memory = contains(how, "Segmentation") || contains(how, "Bus error");
  return {status::kCrashed,
          fmt::format("it ended the worker with {}{}", how,
                      memory ? ", which is a memory fault; check its indices and edge tests" : "")};
}

}  // namespace

void Worker::start() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw InputError("cannot start a worker: {}", std::strerror(errno));
  channel_ = std::make_unique<Channel>(FileDescriptor(ends[0]));
  const FileDescriptor theirs(ends[1]);
  child_ = std::make_unique<Child>(
      Strings{own_program().string(), "worker"},
      std::vector<Child::Redirect>{{theirs.get(), kWorkerChannel}, {STDERR_FILENO, STDOUT_FILENO}});
}

void Worker::stop() {
  channel_.reset();
  // A normal exit lets tools that wrap the worker write their reports.
  if (child_) child_->end(5);
  child_.reset();
}

Json Worker::exchange(const Json& request, const EventSink& on_event,
                      const std::function<double()>& patience) {
  if (in_process_) {
    const OutputToLog redirection;
    Json last;
    handle_request(request, [&](const Json& event) {
      throw_if_interrupted();
      last = event;
      on_event(event);
    });
    return last;
  }
  if (!child_) start();
  channel_->send(request);
  while (const std::optional<Json> event = channel_->receive(patience())) {
    if (is_last(*event)) return *event;
    on_event(*event);
    if (patience() < 0) break;
  }
  const bool died = channel_->closed();
  const int status = child_->end(died ? 5 : 0);
  stop();
  throw_if_interrupted();
  return died ? Json{{"died", describe_exit(status)}} : Json{{"silent", true}};
}

Json Worker::ask(const Json& request) {
  Json ending = exchange(request, [](const Json&) {}, [] { return kHarnessPatience; });
  if (ending.contains("result")) return std::move(ending["result"]);
  if (ending.contains("died"))
    throw InputError("the worker ended with {}", ending["died"].get<std::string>());
  throw InputError("{}", ending.value("error", "the worker stopped answering"));
}

BackendStatus Worker::probe(const std::string& backend) {
  BackendStatus status;
  status.name = backend;
  const fs::path note = module_folder() / (backend + ".absent");
  try {
    if (fs::exists(note)) throw InputError("it was not built: {}", read_file(note));
    status = ask({{"action", "probe"}, {"backend", backend}}).get<BackendStatus>();
  } catch (const InputError& error) {
    status.load_error = error.what();
  }
  std::error_code unreadable;
  status.driver_present = (backend == "hip" && fs::exists("/dev/kfd", unreadable)) ||
                          (backend == "cuda" && fs::exists("/dev/nvidiactl", unreadable));
  return status;
}

std::vector<Offer> Worker::offers_in(const std::string& backend, const std::string& module) {
  return ask({{"action", "offers"}, {"backend", backend}, {"module", module}})
      .get<std::vector<Offer>>();
}

DeviceInfo Worker::open(const DeviceChoice& device) {
  return ask({{"action", "open"}, {"device", device}}).get<DeviceInfo>();
}

Json Worker::measure_ceilings(const DeviceChoice& device) {
  return ask({{"action", "ceilings"}, {"device", device}});
}

std::string Worker::check_matrix_instruction(const DeviceChoice& device) {
  return ask({{"action", "check_matrix_instruction"}, {"device", device}}).get<std::string>();
}

std::vector<Outcome> Worker::run_trial(const DeviceChoice& device, const Task& task,
                                       const Protocol& protocol,
                                       const std::vector<Entry>& entries) {
  std::vector<Outcome> outcomes(entries.size());
  while (true) {
    std::vector<Outcome*> open;
    Json listed = Json::array();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (!outcomes[i].status.empty()) continue;
      open.push_back(&outcomes[i]);
      listed.push_back(entries[i]);
    }
    if (open.empty()) return outcomes;

    Ledger ledger(open.size(), protocol.timeout);
    const Json ending = exchange(
        {{"action", "trial"},
         {"device", device},
         {"task", task},
         {"protocol", protocol},
         {"entries", listed}},
        [&](const Json& event) {
          if (event.contains("running")) ledger.switch_to(event["running"].get<int>());
          if (event.contains("finished"))
            *open.at(event["finished"].get<std::size_t>()) = event["outcome"].get<Outcome>();
        },
        [&] { return ledger.patience(); });
    if (ending.contains("result")) return outcomes;

    stop();
    const Outcome fault = outcome_of_fault(ending, protocol.timeout);
    if (ledger.running() != TrialObserver::kNobody && open.at(ledger.running())->status.empty())
      *open.at(ledger.running()) = fault;
    if (ledger.running() != TrialObserver::kNobody && !in_process_) continue;
    const std::string cause =
        in_process_ && ending.contains("lost")
            ? "another kernel's fault lost the device, and --in-process cannot start again"
            : "the harness failed outside any kernel: " + fault.reason;
    for (Outcome* outcome : open) {
      if (outcome->status.empty()) *outcome = {status::kFailed, cause};
    }
  }
}

}  // namespace gemmlab
