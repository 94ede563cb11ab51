#include "measure/sensor_log.hpp"

#include <algorithm>

namespace gemmlab {
namespace {

Measured mean_of(std::span<const Reading> readings, Measured Sensors::* sensor) {
  double sum = 0, count = 0;
  for (const Reading& reading : readings) {
    sum += reading.sensors.*sensor;
    count += (reading.sensors.*sensor).is_known() ? 1 : 0;
  }
  return count > 0 ? Measured(sum / count) : Measured();
}

// The counter moves in steps, so it is right only just after one.
Measured power_by_counter(std::span<const Reading> readings) {
  constexpr std::size_t kFewestSteps = 4;
  std::vector<const Reading*> steps;
  Measured latest;
  for (const Reading& reading : readings) {
    if (!reading.sensors.joules.is_known()) continue;
    if (latest.is_known() && reading.sensors.joules != latest) steps.push_back(&reading);
    latest = reading.sensors.joules;
  }
  if (steps.size() < kFewestSteps) return {};
  return (steps.back()->sensors.joules - steps.front()->sensors.joules) /
         (steps.back()->seconds - steps.front()->seconds);
}

}  // namespace

Sensors mean_of(std::span<const Reading> readings) {
  Sensors mean{.clock_mhz = mean_of(readings, &Sensors::clock_mhz),
               .power_w = mean_of(readings, &Sensors::joules).is_known()
                              ? power_by_counter(readings)
                              : mean_of(readings, &Sensors::power_w)};
  for (const Reading& reading : readings) {
    if (mean.throttling.empty() || mean.throttling == "none")
      mean.throttling = reading.sensors.throttling;
  }
  return mean;
}

SensorLog::SensorLog(Device& device) {
  if (!device.info().has_power_sensor) return;
  reader_ = std::jthread([this, &device](const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kPause(10);
    for (; !stop.stop_requested(); std::this_thread::sleep_for(kPause)) {
      Sensors sensors = device.read_sensors();
      const std::scoped_lock lock(mutex_);
      readings_.push_back({now(), std::move(sensors)});
    }
  });
}

Sensors SensorLog::mean_between(double begin, double end) const {
  const std::scoped_lock lock(mutex_);
  return mean_of({std::ranges::lower_bound(readings_, begin, {}, &Reading::seconds),
                  std::ranges::upper_bound(readings_, end, {}, &Reading::seconds)});
}

}  // namespace gemmlab
