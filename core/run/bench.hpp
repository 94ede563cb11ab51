// A device with its kernels, ready to turn tasks into records.
#pragma once

#include <map>
#include <memory>

#include "compile/kernel_file.hpp"
#include "plan/cases.hpp"
#include "results/record.hpp"
#include "worker/worker.hpp"

namespace gemmlab {

struct BenchRequest {
  Layers layers;
  std::string cache_dir;
  bool in_process = false;
  bool no_vendor = false;
  bool gpu_for_each_task = false;  // of srun's tasks on this node
};

class Bench {
 public:
  explicit Bench(BenchRequest request);

  const BackendStatus& probe(const std::string& backend);
  Worker& worker() { return worker_; }
  Config& config() { return config_; }

  // Opens the device that the config asks for, and loads the kernels for its backend.
  void open_device();
  // Loads the kernels for a backend, which needs no device.
  void load_kernels(const std::string& backend);

  [[nodiscard]] const DeviceInfo& device() const { return device_; }
  [[nodiscard]] const Compiler& compiler() const { return *compiler_; }

  // With their modules built.
  std::vector<Plan> plans(Selection selection);
  // The whole sweep. Sizes that the config leaves open get the default for this device.
  std::vector<Group> groups(Selection selection);
  // Later records carry them.
  void measure_ceilings();
  // What a finished record of this case has as its identity.
  std::string identity(const Task& task, const Setup& setup);

  // One record for each setup of the task's data type. They are timed beside the baseline, whether
  // or not it is one of them.
  std::vector<Record> run(const Task& task, const Protocol& protocol,
                          const std::vector<Setup>& setups);

 private:
  [[nodiscard]] int default_size() const { return device_.emulated ? 256 : 1024; }
  void require_declared_params();
  std::vector<Record> run_together(const Task& task, const Protocol& protocol,
                                   const std::vector<const Setup*>& setups);

  BenchRequest request_;
  Config config_;
  std::vector<KernelFile> files_;
  Worker worker_;
  std::map<std::string, BackendStatus> probed_;
  std::unique_ptr<Compiler> compiler_;
  std::vector<Kernel> kernels_;
  DeviceChoice choice_;
  DeviceInfo device_;
  bool fell_back_ = false;
  Json ceilings_;
};

}  // namespace gemmlab
