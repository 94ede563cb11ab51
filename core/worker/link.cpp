#include "worker/link.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "worker/messages.hpp"

namespace gemmlab {
namespace {

bool is_last(const Json& event) {
  return event.contains("result") || event.contains("error") || event.contains("lost");
}

Ending ending_in(const Json& last) {
  if (last.contains("result"))
    return {.kind = Ending::Kind::kAnswered, .answer = last.at("result")};
  if (last.contains("lost"))
    return {.kind = Ending::Kind::kDeviceLost, .error = "the device was lost"};
  return {.kind = Ending::Kind::kError, .error = last.at("error").get<std::string>()};
}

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

}  // namespace

void Link::start() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw InputError("cannot start a worker: {}", std::strerror(errno));
  channel_ = std::make_unique<Channel>(FileDescriptor(ends[0]));
  const FileDescriptor theirs(ends[1]);
  std::packaged_task make([&] {
    return std::make_unique<Child>(command_,
                                   std::vector<Child::Redirect>{{theirs.get(), kWorkerChannel},
                                                                {STDERR_FILENO, STDOUT_FILENO}});
  });
  auto made = make.get_future();
  if (gettid() == getpid()) {
    make();
  } else {
    // A child is killed when the thread that started it ends, and this one soon will.
    parent_ = std::async(std::launch::async, [make = std::move(make),
                                              stopped = (stopped_ = {}).get_future()]() mutable {
      make();
      stopped.wait();
    });
  }
  child_ = made.get();
}

bool Link::use_command(const Strings& command) {
  return std::exchange(command_, command) != command;
}

void Link::stop() {
  channel_.reset();
  // A normal exit lets tools that wrap the worker write their reports.
  if (child_) child_->end(5);
  child_.reset();
  stopped_ = {};
  parent_ = {};
}

Ending Link::exchange(const Json& request, const EventSink& on_event,
                      const std::function<double()>& patience) {
  if (in_process_) {
    const OutputToLog redirection;
    Json last;
    handle_request(installation_.modules(), request, [&](const Json& event) {
      throw_if_interrupted();
      last = event;
      on_event(event);
    });
    return ending_in(last);
  }
  if (!child_) start();
  channel_->send(request);
  while (const std::optional<Json> event = channel_->receive(patience())) {
    if (is_last(*event)) return ending_in(*event);
    on_event(*event);
    if (patience() < 0) break;
  }
  const bool died = channel_->closed();
  const int status = child_->end(died ? 5 : 0);
  stop();
  throw_if_interrupted();
  return {.kind = died ? Ending::Kind::kDied : Ending::Kind::kSilent, .wait_status = status};
}

Json Link::ask(const Json& request, double seconds) {
  Ending ending = exchange(request, [](const Json&) {}, [=] { return seconds; });
  if (ending.kind == Ending::Kind::kAnswered) return std::move(ending.answer);
  if (ending.kind == Ending::Kind::kDied)
    throw FileFault(Cause::kCrash, "the worker ended with " + describe_exit(ending.wait_status));
  if (ending.kind == Ending::Kind::kSilent)
    throw FileFault(Cause::kTimeout, fmt::format("the worker gave no answer in {:g} s", seconds));
  throw FileFault(Cause::kCompileError, ending.error);
}

}  // namespace gemmlab
