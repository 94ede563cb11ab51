#include "measure/launcher.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include "measure/floating_mode.hpp"
#include "measure/foreign_call.hpp"
#include "support/stopwatch.hpp"

namespace gemmlab {
namespace {

// Two readings of a clock can be equal, and a speed must not divide by zero.
constexpr double kShortestMs = 1e-6;

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

template <class Work>
ProcessorTime processor_time_of(Work work) {
  const double thread_start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  const double process_start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  work();
  return {seconds_on(CLOCK_PROCESS_CPUTIME_ID) - process_start,
          seconds_on(CLOCK_THREAD_CPUTIME_ID) - thread_start};
}

}  // namespace

void Launcher::begin() {
  device_.use_default_stream(launch_.on_default_stream);
  if (cold_) device_.release_kept_lines();
  if (launch_.foreign) launch_.foreign->make_ready(workload_.operands(), device_.stream());
}

void Launcher::begin(std::uint64_t draw) {
  const bool keeps_b = launch_.foreign && launch_.foreign->keeps_b();
  if (keeps_b) {
    workload_.redraw(0);
    workload_.stage(1);
    device_.wait_idle();
  }
  begin();
  keeps_b ? workload_.redraw_all_but_b(draw) : workload_.redraw(draw);
}

std::array<std::string, 2> Launcher::glance(const RandomField& random) const {
  constexpr std::size_t kMostBytes = 32;
  const Region result = workload_.result();
  const std::size_t bytes = std::min(kMostBytes, result.width);
  const auto read = [&](std::size_t row, std::size_t first) {
    std::string found(bytes, '\0');
    device_.download(found.data(), result.start + row * result.pitch + first, bytes);
    return found;
  };
  return {read(result.rows - 1, result.width - bytes),
          read(random.below(result.rows, 0), random.below(result.width - bytes + 1, 1))};
}

Launcher::Sample Launcher::collect(Sample sample) {
  if (launch_.foreign) launch_.foreign->collect_result();
  const RandomField place = RandomField::secret();
  const std::array early = glance(place);
  device_.wait_idle();
  sample = finish(std::move(sample));
  if (glance(place) != early)
    sample.note(Cause::kUntimedWork, "its result was still changing after the clock had stopped");
  sample.repeats_an_answer =
      !endings_.insert(early[0]).second && early[0].find_first_not_of('\0') != std::string::npos;
  return sample;
}

// The guard bands are checked after each launch, so that damage is never blamed on the next kernel.
Launcher::Sample Launcher::finish(Sample sample) {
  // The first launch may load a library that sets the mode, which is no fault of the kernel's.
  const bool is_first = !std::exchange(has_launched_, true);
  if (reset_floating_mode() && !is_first)
    sample.note(Cause::kSideEffect,
                "it changes the floating-point mode (rounding, precision, traps or flushing to "
                "zero) and does not restore it, which spoils its caller's arithmetic");
  if (launch_.foreign) launch_.foreign->settle();
  std::vector<Filling> guards;
  for (const GuardedMatrix* matrix : workload_.matrices())
    std::ranges::copy(matrix->guards(), std::back_inserter(guards));
  if (!device_.keeps(guards)) sample.note(Cause::kOutOfBounds, "it writes outside its operands");
  return sample;
}

void Launcher::stage(int launches) {
  workload_.stage(launches);
  if (cold_) device_.evict_caches();
}

void Launcher::launch(int launches) {
  device_.begin_range(range_);
  const std::shared_ptr<void> ends_range(nullptr, [this](void*) { device_.end_range(); });
  for (int i = 0; i < launches; ++i) launch_.run(workload_.operands(), device_.stream());
  device_.throw_if_launch_failed();
}

void Launcher::relaunch() {
  begin();
  device_.wait_idle();
  launch(1);
  if (launch_.foreign) launch_.foreign->collect_result();
  device_.wait_idle();
  finish({});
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

Launcher::Sample Launcher::in_stream(std::uint64_t draw, int launches) {
  if (synchronises_) return fenced(draw, launches);
  begin(draw);
  // The stream is kept busy for longer than the host took to queue all this last time. The device
  // then finds the launch waiting, and the host's cost stays out of the time.
  constexpr double kMargin = 100e-6;
  constexpr double kLongestHold = 5e-3;
  device_.hold(std::min(2 * queueing_seconds_ * launches + kMargin, kLongestHold));
  const Stopwatch stopwatch;
  stage(launches);
  Sample sample{.fault = "", .draw = draw};
  sample.spent = processor_time_of([&] {
    device_.start_clock();
    launch(launches);
    device_.stop_clock();
  });
  queueing_seconds_ = stopwatch.seconds() / launches;
  sample = collect(sample);
  sample.milliseconds = std::max(device_.elapsed_ms() / launches, kShortestMs);
  return sample;
}

Launcher::Sample Launcher::back_to_back(std::uint64_t draw, int launches, bool ends_afresh) {
  const auto stage_for_one = [this] {
    stage(1);
    if (synchronises_) device_.wait_idle();  // it may work on a stream of its own
  };
  workload_.damp(ends_afresh);
  const std::shared_ptr<void> undoes_it(nullptr, [this](void*) { workload_.damp(false); });
  begin(draw);
  stage_for_one();
  device_.start_clock();
  launch(launches);
  if (synchronises_) device_.wait_idle();
  device_.stop_clock();
  if (ends_afresh) {
    workload_.damp(false);
    if (launch_.foreign) launch_.foreign->make_ready(workload_.operands(), device_.stream());
    stage_for_one();
    launch(1);
    if (synchronises_) device_.wait_idle();
  }
  Sample sample = collect({.fault = "", .draw = draw, .is_fenced = synchronises_});
  sample.milliseconds = std::max(device_.elapsed_ms() / launches, kShortestMs);
  return sample;
}

Launcher::Sample Launcher::fenced(std::uint64_t draw, int launches) {
  begin(draw);
  stage(launches);
  device_.wait_idle();
  Sample sample{.fault = "", .draw = draw, .is_fenced = true};
  sample.spent = processor_time_of([&] {
    const Stopwatch stopwatch;
    launch(launches);
    device_.wait_idle();
    sample.milliseconds = std::max(stopwatch.seconds() * 1e3 / launches, kShortestMs);
  });
  return collect(sample);
}

}  // namespace gemmlab
