// A card's sensors over a span of time.
#pragma once

#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "backends/device.hpp"
#include "support/stopwatch.hpp"

namespace gemmlab {

struct Reading {
  double seconds = 0;
  Sensors sensors = {};
};

// The mean clock and power. The power comes from the energy counter if there is one, and is unknown
// if that has hardly advanced.
Sensors mean_of(std::span<const Reading> readings);

// It reads on a thread of its own, since the caller may be inside a launch.
class SensorLog {
 public:
  explicit SensorLog(Device& device);

  [[nodiscard]] double now() const { return stopwatch_.seconds(); }
  [[nodiscard]] Sensors mean_between(double begin, double end) const;

 private:
  Stopwatch stopwatch_;
  mutable std::mutex mutex_;
  std::vector<Reading> readings_;
  std::jthread reader_;
};

}  // namespace gemmlab
