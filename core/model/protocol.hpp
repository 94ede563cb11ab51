// How the cases of a task are launched and timed.
#pragma once

#include "model/accesses.hpp"

namespace gemmlab {

struct Protocol {
  static constexpr int kAuto = 0;
  static constexpr int kFewestAutoRounds = 10;

  int repetitions = 20, warmup = 2;
  double timeout = 120;    // seconds a case
  std::uint64_t draw = 0;  // of the second launch. Another than 0 repeats a failure
  bool timed = true;
  bool is_brief = false;  // there is only the first launch, on small integers
  bool dry_run = false;
  // With a dry run: list the kernels that each launch would queue.
  bool list_kernels = false;
  // Quick timings without the full verdict, by which the tuner ranks setups. They are never
  // published.
  bool screening = false;
  // In a sweep, this adds one launch of a module that is built for watching. In a trial, that is
  // the only launch.
  Watching watching = Watching::kOff;

  [[nodiscard]] bool gives_speeds() const { return timed && !dry_run && !screening; }
  [[nodiscard]] int fewest_rounds() const {
    return repetitions == kAuto ? kFewestAutoRounds : repetitions;
  }
  [[nodiscard]] int fewest_launches() const { return timed ? 2 + warmup + fewest_rounds() : 3; }
};

}  // namespace gemmlab
