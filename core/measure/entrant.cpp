#include "measure/entrant.hpp"

#include <algorithm>

namespace gemmlab {

// How long the host takes to run a model says nothing, so its sample is its cycles at 1 GHz.
void Entrant::count_cycles() {
  const Cycles& latest = cycles.emplace_back(launch.cycles());
  if (latest.modelled) outcome.samples_ms.back() = static_cast<double>(latest.total) / 1e6;
}

void Entrant::add_extras(const Metrics& transfers) {
  outcome.metrics.add(transfers);
  outcome.metrics.check_s = checking_seconds;
  if (!outcome.samples_ms.empty())
    outcome.timing = info().host ? Timing::kHostClock : launcher->timing();
  if (launch.report) outcome.reported = launch.report();
  if (cycles.empty()) return;
  // Both counts come from the launch with the median total, so that they belong together.
  std::ranges::sort(cycles, {}, &Cycles::total);
  const Cycles& middle = cycles[cycles.size() / 2];
  outcome.metrics.cycles_core = static_cast<double>(middle.core);
  outcome.metrics.cycles_total = static_cast<double>(middle.total);
  if (middle.modelled) outcome.metrics.fpu_use = middle.fpu_use;
  outcome.cycle_counter = middle.counter;
  outcome.is_modelled = middle.modelled;
}

std::vector<KernelUse> Entrant::capture(Device& device, const Workload& workload) const {
  device.admit(info().limits.archs);
  const bool waits = launcher ? launcher->timing() == Timing::kHostClock : launch.synchronises;
  // A GPU's runtime cannot capture its default stream.
  const bool escapes = !device.info().emulated && (waits || launch.on_default_stream);
  if (info().host || launch.synchronises || launch.foreign || escapes) return {};
  return device.capture([&](void* stream) { launch.run(workload.operands(), stream); });
}

}  // namespace gemmlab
