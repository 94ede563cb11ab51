// A case while it takes part in a trial.
#pragma once

#include "measure/launcher.hpp"
#include "measure/trial.hpp"

namespace gemmlab {

struct Entrant {
  int index = 0;
  const Contender* contender = nullptr;
  bool is_emulated = false;
  ErasedLaunch launch = {};
  std::unique_ptr<Launcher> launcher = {};
  Outcome outcome = {Status::kPass};
  int launches = 0;
  std::size_t examined_round = 0;
  double checking_seconds = 0;
  double usual_error = 0;           // the largest that a scan has found in a right result
  ProcessorTime spent = {};         // in the timed launches
  std::vector<Cycles> cycles = {};  // of the timed launches

  [[nodiscard]] const VariantInfo& info() const { return contender->variant->info; }

  // Notes the cycles of the launch that gave the latest sample.
  void count_cycles();
  // Adds to the outcome what is known once the timed launches are over.
  void add_extras(const Metrics& transfers);
  // The kernels that its launch queues. None, if it cannot be captured.
  [[nodiscard]] std::vector<KernelUse> capture(Device& device, const Workload& workload) const;
};

}  // namespace gemmlab
