// Finds barriers and shuffles at which the threads that should come together do not.
#pragma once

#include <gemmlab/rounding.hpp>
#include <map>
#include <optional>

#include "backends/cpu/watch/findings.hpp"

namespace gemmlab::cpu {

class ConvergenceCheck {
 public:
  ConvergenceCheck(int threads, const Arch& arch, Findings& findings)
      : arch_(arch),
        findings_(findings),
        first_of_waves_(ceil_div(threads, arch.wave)),
        last_stores_(threads),
        meetings_(threads) {}

  void begin_block();
  // Notes a store to global memory.
  void store(const Touch& now) { last_stores_[now.thread] = now; }
  void arrive_at_barrier(const Touch& now);
  void end_thread(int thread);
  void pass_barrier();

  void arrive_at_meeting(const Touch& now, std::uint64_t mask);
  // These lanes wait for others that will never join them.
  void give_up_on_meeting(int wave, std::uint64_t lanes);

 private:
  struct Arrival {
    Touch touch;
    std::uint64_t mask = 0;
  };
  // A thread may return before a barrier. But if it ends with a store that the other threads make
  // only after that barrier, it has skipped the barrier, which is an error.
  struct Bypass {
    Touch store, barrier;
  };

  void report_parting(const Touch& one, const Touch& other, Severity severity, const char* message);

  const Arch& arch_;
  Findings& findings_;
  // The first arrivals at the coming barrier. One with no site has yet to happen.
  Touch first_of_block_;
  std::vector<Touch> first_of_waves_;
  // The first two arrivals at which whole waves took different barriers.
  std::optional<std::pair<Touch, Touch>> parting_;
  bool has_ended_since_parting_ = false;
  std::vector<Touch> last_stores_;  // of each thread, since the last barrier
  std::set<SiteId> stores_before_barriers_;
  std::map<SiteId, Touch> final_stores_;  // of the threads that have ended since the last barrier
  std::map<SiteId, Bypass> suspects_;
  std::vector<Arrival> meetings_;
};

}  // namespace gemmlab::cpu
