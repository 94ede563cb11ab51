// A *gate* counts arrivals, and ends a phase when all have come. NVIDIA's mbarriers, its named
// barriers and the barrier of a cluster are gates.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "backends/cpu/watch/order.hpp"

namespace gemmlab::cpu {

class BlockRunner;

struct Gate {
  std::string name;
  int expected = 0, pending = 0;  // arrivals
  std::int64_t bytes = 0;         // that were announced, less those that have landed
  Time phase = 0;
  // For the access checks: what the arrivals knew, and what those who pass get to know.
  Knowledge gathered = {}, passed = {};

  // The running thread of `block` calls these.
  void arrive(BlockRunner& block, int count);
  void add_bytes(BlockRunner& block, std::int64_t more);
  void pass(BlockRunner& block) const;
  void wait_past(BlockRunner& block, Time its_phase) const;
  // What a copy that counts its bytes here now must wait for.
  [[nodiscard]] Completion completion(BlockRunner& block) const;

  // "the mbarrier full[1], whose phase 3 has had 1 of its 2 arrivals"
  [[nodiscard]] std::string state_text() const;
  void settle(BlockRunner& block);
};

// Those of one cluster. References to them stay valid while it runs.
struct Gates {
  explicit Gates(int threads = 0) : of_cluster{"the cluster's barrier", threads, threads} {}

  // Stops the launch if there is none at this address.
  Gate& mbarrier(BlockRunner& block, Address address);
  // Numbers each source of Completions.
  int stream_of(const void* source) {
    return streams.try_emplace(source, streams.size()).first->second;
  }

  Gate of_cluster;
  std::unordered_map<Address, Gate> mbarriers;
  std::map<std::pair<int, int>, Gate> named;       // by rank and number
  std::map<std::pair<int, int>, Gate> warpgroups;  // likewise
  std::unordered_map<const void*, int> streams;
};

// A thread that has ended no longer counts.
void leave_cluster_barrier(BlockRunner& block);

}  // namespace gemmlab::cpu
