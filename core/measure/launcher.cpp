#include "measure/launcher.hpp"

#include <algorithm>

#include "measure/foreign_call.hpp"
#include "support/stopwatch.hpp"

namespace gemmlab {
namespace {

// Two readings of a clock can be equal, and a speed must not divide by zero.
constexpr double kShortestMs = 1e-6;

}  // namespace

void Launcher::begin() {
  device_.use_default_stream(launch_.on_default_stream);
  if (cold_) device_.release_kept_lines();
  if (launch_.foreign) launch_.foreign->make_ready(workload_.operands(), device_.stream());
}

std::string Launcher::glance() {
  if (launch_.foreign) launch_.foreign->collect_result();
  return workload_.glance();
}

// The guard bands are checked after each launch, so that damage is never blamed on the next kernel.
Launcher::Sample Launcher::finish(Sample sample) const {
  if (launch_.foreign) launch_.foreign->settle();
  std::vector<Filling> guards;
  for (const GuardedMatrix* matrix : workload_.matrices())
    std::ranges::copy(matrix->guards(), std::back_inserter(guards));
  if (sample.fault.empty() && !device_.keeps(guards))
    sample.fault = "it writes outside its operands";
  return sample;
}

void Launcher::stage(unsigned draw, int launches) {
  workload_.stage(draw, launches);
  if (cold_) device_.evict_caches();
}

void Launcher::launch(int launches) {
  device_.begin_range(range_);
  const std::shared_ptr<void> ends_range(nullptr, [this](void*) { device_.end_range(); });
  for (int i = 0; i < launches; ++i) launch_.run(workload_.operands(), device_.stream());
  device_.throw_if_launch_failed();
}

Launcher::Sample Launcher::watch_for_waits() {
  if (synchronises_ || !launch_.may_synchronise) return {};
  begin();
  synchronises_ = device_.waits_in([this] { launch(1); });
  return finish({.fault = "", .is_fenced = true});
}

Timing Launcher::timing() const {
  if (synchronises_) return Timing::kHostClock;
  return launch_.on_default_stream ? Timing::kDefaultStreamEvents : Timing::kStreamEvents;
}

Launcher::Sample Launcher::in_stream(unsigned draw, int launches) {
  if (synchronises_) return fenced(draw, launches);
  begin();
  // The stream is kept busy for longer than the host took to queue all this last time. The device
  // then finds the launch waiting, and the host's cost stays out of the time.
  constexpr double kMargin = 100e-6;
  constexpr double kLongestHold = 5e-3;
  device_.hold(std::min(2 * queueing_seconds_ * launches + kMargin, kLongestHold));
  const Stopwatch stopwatch;
  stage(draw, launches);
  device_.start_clock();
  launch(launches);
  device_.stop_clock();
  queueing_seconds_ = stopwatch.seconds() / launches;
  std::string fault = glance();
  const double milliseconds = device_.elapsed_ms();
  device_.wait_idle();
  return finish({std::max(milliseconds / launches, kShortestMs), std::move(fault)});
}

Launcher::Sample Launcher::fenced(unsigned draw, int launches) {
  begin();
  stage(draw, launches);
  device_.wait_idle();
  const Stopwatch stopwatch;
  launch(launches);
  device_.wait_idle();
  const double milliseconds = stopwatch.seconds() * 1e3;
  return finish({std::max(milliseconds / launches, kShortestMs), glance(), true});
}

}  // namespace gemmlab
