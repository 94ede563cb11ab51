// A launch, and the clusters of blocks that are running. Without clusters each block is its own.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "backends/cpu/scheduler.hpp"

namespace gemmlab::cpu {

struct Grid {
  const LaunchConfig& config;
  int wave;
  const KernelModule& module;
  const std::function<void()>& thread_body;
  std::size_t first_order;
  std::optional<GridWatch> watch = {};
  std::atomic<std::size_t> next_cluster = 0;
  std::atomic<bool> is_halted = false;
  Halt halt = {};

  void stop(Halt why) {
    if (!is_halted.exchange(true)) halt = std::move(why);
  }
};

// Each block needs a host thread, as __shared__ is thread_local. Those take turns, in laps.
struct Cluster {
  Cluster(Grid& its_grid, std::span<BlockRunner> its_blocks)
      : grid(its_grid),
        blocks(its_blocks),
        turns(blocks.size()),
        window(grid.module, grid.config.shared_bytes) {}

  Grid& grid;
  std::span<BlockRunner> blocks;
  Turns turns;
  SharedWindow window;
  ClusterWatch watch;
  Gates gates;
  enum class Lap : std::uint8_t { kBegin, kRun, kLeave } lap = Lap::kBegin;
  std::size_t live_threads = 0;
  int idle_laps = 0;  // since a thread last did something that another may wait for
};

}  // namespace gemmlab::cpu
