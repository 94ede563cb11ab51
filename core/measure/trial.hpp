// The one loop that checks and times kernels: all the cases of one task, interleaved.
#pragma once

#include <string>
#include <vector>

#include "measure/statistics.hpp"
#include "model/protocol.hpp"
#include "problems/problem.hpp"

namespace gemmlab {

struct Contender {
  const VariantEntry* variant;
  Params params;
  std::string label = {};  // names the case in a profiler
  std::string module = {};
  // A baseline that gets no record of its own. The exact test and the scans are enough to trust its
  // time.
  bool is_only_for_ratios = false;
};

// Told whose code is about to run, so that a crash or a hang can be blamed on that case.
class TrialObserver {
 public:
  static constexpr int kNobody = -1;

  virtual ~TrialObserver() = default;
  virtual void running(int contender) = 0;
  // The case that is running has its whole timeout again.
  virtual void restart_timeout() {}
  virtual void finished(int contender, const Outcome& outcome) = 0;
};

// A fault has left the device unusable. The case at fault has had its outcome.
struct DeviceLost {};

void run_trial(const Task& task, const Protocol& protocol, Device& device,
               const std::vector<Contender>& contenders, TrialObserver& observer);

}  // namespace gemmlab
