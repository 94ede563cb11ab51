// The runner's side of the worker: it starts one when needed, and survives its death.
#pragma once

#include <memory>

#include "support/process.hpp"
#include "worker/channel.hpp"
#include "worker/host.hpp"
#include "worker/messages.hpp"

namespace gemmlab {

class Worker {
 public:
  // In process, a profiler or debugger sees the kernels, but a crash or a hang is not survived.
  explicit Worker(bool in_process) : in_process_(in_process) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  // Never throws for a backend that does not work: the status says why.
  BackendStatus probe(const std::string& backend);
  // These throw InputError.
  std::vector<Offer> offers_in(const std::string& backend, const std::string& module);
  DeviceInfo open(const DeviceChoice& device);
  Json measure_ceilings(const DeviceChoice& device);
  std::string check_matrix_instruction(const DeviceChoice& device);

  // One outcome for each entry. After a crash or a time-out, that case is blamed and the
  // unfinished ones start again in a new worker.
  std::vector<Outcome> run_trial(const DeviceChoice& device, const Task& task,
                                 const Protocol& protocol, const std::vector<Entry>& entries);

  void stop();

 private:
  // Returns the last event, or one that holds "died" or "silent". `patience` gives the seconds
  // to wait for each event.
  Json exchange(const Json& request, const EventSink& on_event,
                const std::function<double()>& patience);
  Json ask(const Json& request);
  void start();

  bool in_process_;
  std::unique_ptr<Child> child_;
  std::unique_ptr<Channel> channel_;
};

}  // namespace gemmlab
