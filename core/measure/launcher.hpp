// One launch of a kernel on fresh inputs, with its time. A draw is the number of a set of inputs,
// so a launch with a new draw cannot reuse an earlier result.
#pragma once

#include <string>

#include "problems/problem.hpp"

namespace gemmlab {

class Launcher {
 public:
  struct Sample {
    double milliseconds = 0;
    std::string fault;  // what the quick check of C, or that of the guard bands, found
    bool is_fenced = false;
  };

  Launcher(Device& device, Workload& workload, const ErasedLaunch& launch, bool cold)
      : device_(device),
        workload_(workload),
        launch_(launch),
        cold_(cold),
        synchronises_(launch.synchronises) {}

  // Relies on the stream's order alone. Inputs arrive just before the clock starts and the result
  // is read just after it stops, so work that is done outside those times gives a wrong answer.
  // With several `launches`, they run back to back, and the time is that of one.
  Sample in_stream(unsigned draw, int launches = 1);
  // Waits for the whole device before and after.
  Sample fenced(unsigned draw, int launches = 1);

  // Finds out, with one more launch if need be, whether it waits for the device.
  // The sample has no time, and reports only damage to the guard bands.
  Sample watch_for_waits();
  [[nodiscard]] Timing timing() const;

  // Later launches show under this name in a profiler.
  void name_range(std::string name) { range_ = std::move(name); }

 private:
  void begin();
  // A glance is a quick check of a few entries of the result. It returns the fault, if any.
  std::string glance();
  [[nodiscard]] Sample finish(Sample sample) const;
  void stage(unsigned draw, int launches);
  void launch(int launches);

  Device& device_;
  Workload& workload_;
  const ErasedLaunch& launch_;
  bool cold_, synchronises_;
  std::string range_ = "untimed";
  double queueing_seconds_ = 1e-3;  // for each launch
};

}  // namespace gemmlab
