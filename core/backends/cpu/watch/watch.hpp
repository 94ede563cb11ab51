// The watch over all the kernels that one launch of a variant queues.
#pragma once

#include "backends/cpu/watch/findings.hpp"
#include "backends/cpu/watch/order.hpp"
#include "backends/cpu/watch/turns.hpp"
#include "backends/cpu/watch/watched_module.hpp"

namespace gemmlab::cpu {

struct Watch {
  static inline Watch* current = nullptr;

  const WatchRequest& request;
  const WatchedModule& module = WatchedModule::at(request.module);
  Sites sites = {};
  Findings findings{sites, module.image()};
  bool is_stopped = false;  // by an access that cannot be made safely. No more kernels run
};

// What the blocks of one kernel share. Kernels are taken to run one after the other.
struct GridWatch {
  GridWatch(Watch& whole, const LaunchConfig& launch, std::size_t host_threads);

  Watch& watch;
  const LaunchConfig& config;
  std::vector<Array> globals;
  Publications publications;
  Turns turns;
};

}  // namespace gemmlab::cpu
