// One launch of a kernel on fresh inputs, with its time. A draw is the number of a set of inputs,
// so a launch with a new draw cannot reuse an earlier result.
#pragma once

#include <set>
#include <string>

#include "problems/problem.hpp"
#include "support/random.hpp"

namespace gemmlab {

// A draw that no kernel can foresee. It has few enough digits for any reader of JSON.
inline std::uint64_t secret_draw() { return 1 + RandomField::secret().below(1ULL << 52, 0); }

// In seconds.
struct ProcessorTime {
  double of_process = 0, of_caller = 0;

  void operator+=(const ProcessorTime& more) {
    of_process += more.of_process;
    of_caller += more.of_caller;
  }
  [[nodiscard]] double threads() const { return of_caller > 0 ? of_process / of_caller : 1; }
};

class Launcher {
 public:
  struct Sample {
    double milliseconds = 0;
    std::string fault;  // which it showed apart from its result
    std::uint64_t draw = 0;
    bool is_fenced = false;
    bool repeats_an_answer = false;  // the result ends as an earlier one did
    ProcessorTime spent = {};
    Cause cause = Cause::kUsual;  // of the fault

    void note(Cause its_cause, const char* its_fault) {
      if (fault.empty()) std::tie(cause, fault) = std::pair(its_cause, its_fault);
    }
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
  Sample in_stream(std::uint64_t draw, int launches = 1);
  // Waits for the whole device before and after.
  Sample fenced(std::uint64_t draw, int launches = 1);
  // The time is that of one of the `launches`. If it `ends_afresh`, the operands are then loaded
  // again for one more, whose result is the one to check.
  Sample back_to_back(std::uint64_t draw, int launches, bool ends_afresh);

  // Runs it on the operands as they are, and waits for it.
  void relaunch();

  // Finds out, with one more launch if need be, whether it waits for the device.
  // The sample has no time, and reports only damage to the guard bands.
  Sample watch_for_waits();
  [[nodiscard]] Timing timing() const;

  void forget_results() { endings_.clear(); }

  // Later launches show under this name in a profiler.
  void name_range(std::string name) { range_ = std::move(name); }

 private:
  void begin();
  // The same, and it picks the inputs.
  void begin(std::uint64_t draw);
  void stage(int launches);
  void launch(int launches);
  // Reads a few bytes of the result on the timed stream: the last ones first, since a kernel
  // usually writes those last, and then some at a place that `random` picks.
  [[nodiscard]] std::array<std::string, 2> glance(const RandomField& random) const;
  // Call this as soon as the clock has stopped.
  Sample collect(Sample sample);
  Sample finish(Sample sample);

  Device& device_;
  Workload& workload_;
  const ErasedLaunch& launch_;
  bool cold_, synchronises_;
  std::string range_ = "untimed";
  double queueing_seconds_ = 1e-3;  // for each launch
  bool has_launched_ = false;
  std::set<std::string> endings_;  // of the earlier results
};

}  // namespace gemmlab
