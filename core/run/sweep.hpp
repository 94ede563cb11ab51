// Runs cases on one open device.
#pragma once

#include <span>

#include "catalogue/catalogue.hpp"
#include "run/scoring.hpp"
#include "worker/worker.hpp"

namespace gemmlab {

class Sweep {
 public:
  // Opens the device, or throws InputError.
  Sweep(Worker& worker, const BackendTraits& backend, int index, const std::string& arch);

  [[nodiscard]] const DeviceInfo& device() const { return site_.device; }
  // Timed cases then run beside that catalogue's baseline, whether or not it is one of them.
  void compare_with_baseline_in(const Catalogue& catalogue) { catalogue_ = &catalogue; }
  // Measures the device's peak rates, which all later results then carry.
  void measure_ceilings();
  // The identity that a finished record of this case would have, by which `--resume` finds it.
  [[nodiscard]] std::string identity(const Task& task, const Setup& setup) const;

  // One result for each setup.
  std::vector<Result> run(Group group, const Protocol& protocol);

 private:
  std::vector<Result> run_together(const Task& task, std::span<const Setup> setups,
                                   const Protocol& protocol);

  Status status_of_one_launch(const Setup& setup, const Task& task, Protocol protocol);
  bool calls_inner_size_n(const Setup& setup, const Task& task, const Protocol& protocol);
  Outcome unless_for_other_beta(Outcome outcome, Task task, const Setup& setup,
                                const Protocol& protocol);
  Outcome with_passing_flags(Outcome outcome, const Task& task, const Setup& setup,
                             const Protocol& protocol);

  Worker& worker_;
  DeviceChoice choice_;
  Site site_;
  const Catalogue* catalogue_ = nullptr;
  bool has_told_of_no_sensor_ = false;
  std::map<const Kernel*, bool> inner_n_;
  std::set<std::tuple<const Kernel*, ParamValues, double>> passed_at_beta_;
  std::map<std::tuple<const Kernel*, ParamValues, Settings>, std::string> passing_flags_;
};

}  // namespace gemmlab
