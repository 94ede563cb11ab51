// One request to a worker process, and how it ended.
#pragma once

#include <future>
#include <memory>

#include "support/installation.hpp"
#include "support/process.hpp"
#include "worker/channel.hpp"
#include "worker/host.hpp"

namespace gemmlab {

// The seconds allowed for work that is not a kernel's, such as starting a runtime or making the
// data of a very large case.
inline constexpr double kHarnessPatience = 900;

// NOLINTNEXTLINE(bugprone-exception-escape): Json's destructor allocates
struct Ending {
  enum class Kind : std::uint8_t { kAnswered, kError, kDeviceLost, kDied, kSilent };

  Kind kind;
  Json answer = {};
  std::string error = {};
  int wait_status = 0;  // of a worker that died
};

class Link {
 public:
  Link(Installation installation, bool in_process)
      : installation_(std::move(installation)), in_process_(in_process) {}
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() { stop(); }

  [[nodiscard]] const Installation& installation() const { return installation_; }
  [[nodiscard]] bool in_process() const { return in_process_; }

  // Starts a worker if there is none. `patience` gives the seconds to wait for each event.
  Ending exchange(const Json& request, const EventSink& on_event,
                  const std::function<double()>& patience);
  // Throws FileFault unless it is answered.
  Json ask(const Json& request, double seconds = kHarnessPatience);
  // Later workers are started by this command. Returns whether it is a new one.
  bool use_command(const Strings& command);
  void stop();

 private:
  void start();

  Installation installation_;
  bool in_process_;
  Strings command_{installation_.program.string(), "worker"};
  std::unique_ptr<Child> child_;
  std::unique_ptr<Channel> channel_;
  std::promise<void> stopped_;
  std::future<void> parent_;  // the thread that started the child, unless that is the main one
};

}  // namespace gemmlab
