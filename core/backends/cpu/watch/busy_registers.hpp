// Finds accesses to the accumulators of a wgmma that has not been waited for. They are variables on
// the thread's stack.
#pragma once

#include "backends/cpu/watch/races.hpp"

namespace gemmlab::cpu {

class BusyRegisters {
 public:
  BusyRegisters(int threads, Findings& findings) : findings_(findings), held_(threads) {}

  [[nodiscard]] bool holds_any(int thread) const { return !held_[thread].empty(); }

  void hold(const Touch& now, Span registers, Time group) {
    std::vector<Held>& own = held_[now.thread];
    std::erase_if(
        own, [&](const Held& held) { return registers.holds(held.span.begin, held.span.size()); });
    own.push_back({registers, group, now});
  }

  void free(int thread, Time last_group) {
    std::erase_if(held_[thread], [&](const Held& held) { return held.group <= last_group; });
  }

  void check(const Touch& now, Span place, Operation operation) {
    for (const Held& held : held_[now.thread]) {
      if (place.begin >= held.span.end || place.end <= held.span.begin) continue;
      findings_.add(FindingKind::kRace, Severity::kError,
                    {{held.touch, "starts a wgmma on it"}, {now, action_of(operation)}}, {}, [] {
                      return "race on an accumulator: no wgmma.wait_group has covered its wgmma";
                    });
    }
  }

 private:
  struct Held {
    Span span;
    Time group;
    Touch touch;
  };

  Findings& findings_;
  std::vector<std::vector<Held>> held_;  // by each thread
};

}  // namespace gemmlab::cpu
