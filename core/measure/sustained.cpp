#include "measure/sustained.hpp"

#include <spdlog/fmt/fmt.h>

#include <deque>

#include "measure/examination.hpp"
#include "measure/sensor_log.hpp"

namespace gemmlab {
namespace {

struct Stretch {
  double begin = 0, end = 0;  // by the log's clock
  double launch_ms = 0;
  int launches = 0;

  [[nodiscard]] double seconds() const { return launch_ms * launches / 1e3; }
};

// The latest stretches that together last as long as was asked for.
class Window {
 public:
  Window(double seconds, const SensorLog& log) : wanted_(seconds), log_(log) {}

  void add(const Stretch& stretch) {
    stretches_.push_back(stretch);
    seconds_ += stretch.seconds();
    for (; stretches_.size() > 2 && seconds_ - stretches_.front().seconds() >= wanted_;
         stretches_.pop_front())
      seconds_ -= stretches_.front().seconds();
  }
  void clear() {
    stretches_.clear();
    seconds_ = 0;
  }

  [[nodiscard]] bool is_full() const { return stretches_.size() >= 2 && seconds_ >= wanted_; }
  [[nodiscard]] Samples samples() const { return samples(0, stretches_.size()); }
  [[nodiscard]] Sensors sensors() const { return sensors(0, stretches_.size()); }

  // By what share the time or the clock of its second half differs from that of its first.
  [[nodiscard]] double drift() const {
    const std::size_t half = stretches_.size() / 2, all = stretches_.size();
    const auto change = [](double from, double to) {
      return from > 0 && to > 0 ? std::abs(to / from - 1) : 0;
    };
    return std::max(change(median(samples(0, half)), median(samples(half, all))),
                    change(sensors(0, half).clock_mhz, sensors(half, all).clock_mhz));
  }

 private:
  [[nodiscard]] Samples samples(std::size_t first, std::size_t end) const {
    Samples found;
    for (; first < end; ++first) found.push_back(stretches_[first].launch_ms);
    return found;
  }
  [[nodiscard]] Sensors sensors(std::size_t first, std::size_t end) const {
    return log_.mean_between(stretches_[first].begin, stretches_[end - 1].end);
  }

  double wanted_, seconds_ = 0;
  const SensorLog& log_;
  std::deque<Stretch> stretches_;
};

// No check can tell a kept result from a computed one, but the clock can. An emulated kernel gets
// no speed, and so is not watched.
class ReuseWatch {
 public:
  ReuseWatch(Workload& workload, Entrant& entrant)
      : workload_(workload),
        entrant_(entrant),
        fresh_ms_(std::ranges::min(entrant.outcome.samples_ms)) {}

  void decline_if_sure(double launch_ms) {
    if (gains(3, 0.05, launch_ms) || gains(10, 0.002, launch_ms))
      throw Declined(
          text_for(launch_ms) +
          ", as if it kept its result, so it gets no sustained speed; leave out --sustained");
  }

  void warn_if_likely(double launch_ms) {
    if (gains(1.4, 0.05, launch_ms))
      entrant_.outcome.warnings.push_back(text_for(launch_ms) + ", so it may be reusing work");
  }

 private:
  // The allowance is for the overhead that launches back to back save. A busy machine may have
  // slowed the earlier launches on new inputs, so more of those must confirm a gain.
  bool gains(double factor, double allowance_ms, double launch_ms) {
    constexpr double kMostSeconds = 0.5;
    if (entrant_.is_emulated) return false;
    const auto holds = [&] { return factor * launch_ms + allowance_ms < fresh_ms_; };
    for (const Stopwatch stopwatch;
         holds() && stopwatch.seconds() < kMostSeconds && retries_-- > 0;) {
      const Launcher::Sample sample = entrant_.launcher->in_stream(secret_draw());
      inspect(workload_, entrant_, sample, "on a single launch after many back to back");
      fresh_ms_ = std::min(fresh_ms_, sample.milliseconds);
    }
    return holds();
  }

  [[nodiscard]] std::string text_for(double launch_ms) const {
    return fmt::format("it takes {:.3g} ms on new inputs and {:.3g} ms on the same inputs again",
                       fresh_ms_, launch_ms);
  }

  Workload& workload_;
  Entrant& entrant_;
  double fresh_ms_;  // the least time of a launch on new inputs
  int retries_ = 50;
};

}  // namespace

void sustain(const Sustaining& request, Device& device, Workload& workload, Entrant& entrant) {
  constexpr double kSettledDrift = 0.01, kMostWindows = 3, kMostLaunches = 1e6;
  constexpr double kMostCheckingShare = 0.02;
  const double stretch_ms = 1e3 * std::min(request.seconds / 10, request.longest_stretch);
  const double lead_in = std::min(request.seconds / 2, 1.0);
  Outcome& outcome = entrant.outcome;
  ReuseWatch reuse(workload, entrant);
  outcome.paused_ms = median(outcome.samples_ms);

  const SensorLog log(device);
  Window window(request.seconds, log);
  Stretch stretch{.launch_ms = outcome.paused_ms};
  double elapsed = 0;
  bool are_checks_quick = true;
  for (bool is_last = false; !is_last;) {
    request.before_stretch();
    // The first stretch shows that a launch on unchanged inputs still writes its result.
    const bool ends_afresh = elapsed == 0 || !request.repeats_result;
    stretch.launches =
        static_cast<int>(std::clamp(stretch_ms / stretch.launch_ms, 1., kMostLaunches));
    stretch.begin = log.now();
    const Launcher::Sample sample =
        entrant.launcher->back_to_back(secret_draw(), stretch.launches, ends_afresh);
    stretch.end = log.now();
    stretch.launch_ms = sample.milliseconds;
    if (elapsed >= lead_in) window.add(stretch);
    elapsed += stretch.seconds();
    // An emulated kernel's time says nothing, so there is nothing to wait for.
    is_last = window.is_full() && (window.drift() <= kSettledDrift || entrant.is_emulated ||
                                   elapsed >= kMostWindows * request.seconds);

    if (are_checks_quick || is_last || !sample.fault.empty())
      inspect(workload, entrant, sample,
              fmt::format("on the last of {} launches back to back",
                          stretch.launches + (ends_afresh ? 1 : 0)),
              is_last && !entrant.contender->is_only_for_ratios);
    reuse.decline_if_sure(stretch.launch_ms);
    // The card cools and draws less while a slow check runs, so the window starts again.
    if (are_checks_quick && !is_last && device.info().has_power_sensor &&
        log.now() - stretch.end > kMostCheckingShare * stretch.seconds()) {
      are_checks_quick = false;
      window.clear();
    }
  }

  outcome.samples_ms = window.samples();
  outcome.sensors = window.sensors();
  reuse.warn_if_likely(median(outcome.samples_ms));
  if (window.drift() > kSettledDrift && !entrant.is_emulated)
    outcome.warnings.push_back(fmt::format(
        "its speed or the clock was still changing by {:.1f}% after {:.3g} s; raise --sustained",
        100 * window.drift(), elapsed));
  if (device.info().has_power_sensor && !outcome.sensors.power_w.is_known())
    outcome.warnings.emplace_back(
        "the run was too short for the card's energy counter; raise --sustained to 1 or more");
}

}  // namespace gemmlab
