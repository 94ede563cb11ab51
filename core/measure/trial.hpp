// The one loop that checks and times kernels: all the cases of one task, interleaved.
#pragma once

#include <string>
#include <vector>

#include "measure/statistics.hpp"
#include "problems/problem.hpp"
#include "support/json.hpp"

namespace gemmlab {

struct Protocol {
  static constexpr int kAuto = 0;
  static constexpr int kFewestAutoRounds = 10;

  int repetitions = 20, warmup = 2;
  double timeout = 120;  // seconds a case
  bool timed = true;
  bool dry_run = false;
  // With a dry run: list the kernels that each launch would queue.
  bool list_kernels = false;
  // Only glances, for a tuner to rank by. Such times are never published.
  bool screening = false;

  [[nodiscard]] bool gives_speeds() const { return timed && !dry_run && !screening; }
  [[nodiscard]] int fewest_rounds() const {
    return repetitions == kAuto ? kFewestAutoRounds : repetitions;
  }
  [[nodiscard]] int fewest_launches() const { return timed ? 2 + warmup + fewest_rounds() : 3; }
};

namespace status {
inline constexpr const char* kPass = "pass";
inline constexpr const char* kWrong = "wrong";
inline constexpr const char* kFailed = "failed";
inline constexpr const char* kCrashed = "crashed";
inline constexpr const char* kTimeout = "timeout";
inline constexpr const char* kSkipped = "skipped";
}  // namespace status

// NOLINTNEXTLINE(bugprone-exception-escape): Json's destructor allocates
struct Outcome {
  std::string status, reason = {};
  Samples samples_ms = {};
  Json extras = Json::object();
};

struct Contender {
  const VariantEntry* variant;
  Params params;
  std::string label = {};  // names the case in a profiler
};

// Told whose code is about to run, so that a crash or a hang can be blamed on that case.
class TrialObserver {
 public:
  static constexpr int kNobody = -1;

  virtual ~TrialObserver() = default;
  virtual void running(int contender) = 0;
  virtual void finished(int contender, const Outcome& outcome) = 0;
};

// A fault has left the device unusable. The case at fault has had its outcome.
struct DeviceLost {};

void run_trial(const Task& task, const Protocol& protocol, Device& device,
               const std::vector<Contender>& contenders, TrialObserver& observer);

}  // namespace gemmlab
