// The runner's side of the worker: it starts one when needed, and survives its death.
#pragma once

#include <memory>
#include <set>

#include "backends/device.hpp"
#include "backends/traits.hpp"
#include "model/outcome.hpp"
#include "model/protocol.hpp"
#include "support/installation.hpp"
#include "worker/code_lines.hpp"
#include "worker/messages.hpp"

namespace gemmlab {

// The one that GEMMLAB_PYTHON names, or else python3.
std::string usual_python();

class Worker {
 public:
  // With `in_process`, a profiler or debugger sees the kernels, but a crash or a hang is not
  // survived.
  explicit Worker(Installation installation, bool in_process = false);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // One worker can serve many commands.
  void begin_command(std::optional<OwnMatrices> own_matrices);

  // Asks once for each backend. Never throws for one that does not work: the status says why.
  const BackendStatus& probe(const BackendTraits& backend);
  // These throw InputError.
  std::vector<Kernel> kernels_in(const BackendTraits& backend, const std::string& module,
                                 double seconds);
  DeviceInfo open(const DeviceChoice& device);
  Fields measure_ceilings(const DeviceChoice& device);
  MatrixCheck check_matrix_instruction(const DeviceChoice& device);

  // From now on the worker runs inside this Python, and so can call Python functions too.
  void move_into_python(const std::string& program, bool on_gpu);
  // These two need move_into_python first.
  PythonSurvey survey_python();
  PythonFile read_python_file(const std::string& path, const std::string& pattern,
                              const Strings& settable, double seconds);

  // Trials whose activation is this text will load this module.
  void know_expression(const std::string& text, const std::string& module) {
    expressions_[text] = module;
  }

  // One outcome for each entry. After a crash or a time-out, the case at fault is blamed and the
  // unfinished ones start again in a new worker.
  std::vector<Outcome> run_trial(const DeviceChoice& device, const Task& task,
                                 const Protocol& protocol, const std::vector<Entry>& entries);

  void stop();

 private:
  struct Attempt;
  Outcome explained(const Outcome& outcome, const DeviceChoice& device, const Task& task,
                    const Protocol& protocol, const Entry& entry);
  Attempt attempt(const DeviceChoice& device, const Task& task, const Protocol& protocol,
                  const std::vector<Entry>& entries);

  CodeLines lines_;
  std::unique_ptr<class Link> link_;
  // These three are about the present process.
  bool has_run_kernels_ = false, has_gpu_runtime_ = false;
  std::set<std::string> loaded_;

  std::map<std::pair<std::string, int>, Fields> ceilings_;
  std::optional<OwnMatrices> own_matrices_;
  std::map<std::string, BackendStatus> probed_;
  std::map<std::string, std::string> expressions_;
};

}  // namespace gemmlab
