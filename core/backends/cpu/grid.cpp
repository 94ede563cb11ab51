// Deals out a launch's clusters to host threads, and finds the waits that can never end.
#include "backends/cpu/grid.hpp"

#include <deque>
#include <gemmlab/module.hpp>
#include <thread>

#include "support/machine.hpp"

namespace gemmlab::cpu {
namespace {

// Each stack is two mappings, and Linux allows a process 65530.
constexpr std::size_t kMostHostThreads = 16;
// A thread may test a barrier now and then while it works, so one idle lap proves nothing.
constexpr int kIdleLapsOfDeadlock = 200;

std::size_t count_of(dim3 size) { return std::size_t{size.x} * size.y * size.z; }

// Returns the block's number in the grid.
std::size_t block_of(const LaunchConfig& config, std::size_t cluster, std::size_t rank) {
  const dim3 grid = config.grid, size = config.cluster;
  const uint3 outer = index_in({grid.x / size.x, grid.y / size.y, grid.z / size.z}, cluster);
  const uint3 inner = index_in(size, rank);
  return (std::size_t{outer.z * size.z + inner.z} * grid.y + outer.y * size.y + inner.y) * grid.x +
         outer.x * size.x + inner.x;
}

void report_deadlock(Cluster& cluster) {
  constexpr std::size_t kMostShown = 4;
  std::vector<std::string> actions;
  std::vector<Touch> touches;
  std::set<std::pair<Address, const Gate*>> seen;
  std::string all;
  // Those at a gate come first, as they are more likely to be the cause.
  for (const auto state : {GpuThread::State::kWaiting, GpuThread::State::kAtBarrier}) {
    for (BlockRunner& block : cluster.blocks) {
      for (const GpuThread& thread : block.threads()) {
        const Gate* gate = state == GpuThread::State::kWaiting ? thread.awaited : nullptr;
        if (thread.state != state || actions.size() == kMostShown ||
            !seen.emplace(thread.site.from, gate).second)
          continue;
        actions.push_back(gate != nullptr ? "waits for " + gate->state_text()
                                          : "waits for the whole block");
        if (block.watch() != nullptr) touches.push_back(block.watch()->last_wait_of(thread.number));
        all += "; thread " + std::to_string(thread.number) +
               (gate != nullptr ? thread.site.text() : "") + " " + actions.back();
      }
    }
  }
  const std::string message = "these waits can never end, as no thread is left to end them";
  if (!cluster.grid.watch) return cluster.grid.stop({.fault = message + all});
  std::vector<Deed> deeds;
  for (std::size_t i = 0; i < actions.size(); ++i) deeds.push_back({touches[i], actions[i]});
  cluster.grid.watch->watch.findings.add_fault(FindingKind::kDeadlock, deeds, message);
  cluster.grid.watch->watch.is_stopped = true;
  cluster.grid.stop({});
}

void plan_lap(Cluster& cluster) {
  Grid& grid = cluster.grid;
  if (cluster.live_threads > 0 && ++cluster.idle_laps == kIdleLapsOfDeadlock)
    report_deadlock(cluster);
  if (grid.is_halted || (grid.watch && grid.watch->watch.is_stopped)) {
    cluster.lap = Cluster::Lap::kLeave;
    return;
  }
  cluster.lap = Cluster::Lap::kRun;
  if (cluster.live_threads > 0) return;
  const std::size_t number = grid.next_cluster++;
  const bool exists = number < count_of(grid.config.grid) / cluster.blocks.size();
  cluster.lap = exists ? Cluster::Lap::kBegin : Cluster::Lap::kLeave;
  cluster.live_threads = cluster.blocks.size() * count_of(grid.config.block);
  cluster.idle_laps = 0;
  cluster.gates = Gates(static_cast<int>(cluster.live_threads));
  cluster.watch.blocks.clear();
  for (std::size_t rank = 0; rank < cluster.blocks.size(); ++rank)
    cluster.watch.blocks.push_back(block_of(grid.config, number, rank));
}

void work(Cluster& cluster, std::size_t team, std::size_t rank) {
  Grid& grid = cluster.grid;
  BlockRunner& runner = cluster.blocks[rank];
  cluster.turns.wait_for(rank);
  if (grid.watch && rank == 0) grid.watch->turns.wait_for(team);
  bool has_joined = false;
  for (;; cluster.turns.pass()) {
    if (rank == 0) plan_lap(cluster);
    if (cluster.lap == Cluster::Lap::kLeave) break;
    if (!std::exchange(has_joined, true)) runner.join(cluster, static_cast<int>(rank));
    if (cluster.lap == Cluster::Lap::kRun) {
      runner.take_turn();
    } else {
      const std::size_t block = cluster.watch.blocks[rank];
      runner.begin(block, (block + grid.first_order) % 2 == 0);
    }
  }
  runner.leave();
  if (grid.watch && rank + 1 == cluster.blocks.size()) grid.watch->turns.leave();
  cluster.turns.leave();
}

Halt run_clusters(const LaunchConfig& config, int wave, const KernelModule& module,
                  const std::function<void()>& thread_body) {
  static std::vector<BlockRunner> runners(kMostHostThreads);
  static const std::size_t cores = usable_cores();
  static std::size_t launches = 0;
  const std::size_t size = count_of(config.cluster);
  const std::size_t teams =
      std::min({cores, kMostHostThreads / size, count_of(config.grid) / size});
  // Blocks alternate the order of their waves, because a race may show in only one order. A watched
  // launch always starts with the same order, so that its findings are reproducible.
  ++launches;
  Grid grid{config, wave, module, thread_body, Watch::current != nullptr ? 1 : launches};
  if (Watch::current != nullptr) grid.watch.emplace(*Watch::current, config, teams);
  std::deque<Cluster> clusters;
  for (std::size_t team = 0; team < teams; ++team)
    clusters.emplace_back(grid, std::span(runners).subspan(team * size, size));
  std::vector<std::jthread> helpers;
  for (std::size_t i = 1; i < teams * size; ++i)
    helpers.emplace_back(work, std::ref(clusters[i / size]), i / size, i % size);
  work(clusters.front(), 0, 0);
  helpers.clear();
  return grid.halt;
}

}  // namespace

void run_grid(LaunchConfig config, int wave, Address launcher,
              const std::function<void()>& thread_body) {
  const dim3 grid = config.grid, size = config.cluster;
  if (count_of(size) == 0 || count_of(size) > kMostHostThreads ||
      grid.x % size.x + grid.y % size.y + grid.z % size.z != 0) {
    fail(hipErrorInvalidConfiguration,
         "its grid must be made of whole clusters, of at most 16 blocks");
    return;
  }
  const Halt halt = run_clusters(config, wave, KernelModule::holding(launcher), thread_body);
  if (!halt.fault.empty()) fail(hipErrorLaunchFailure, halt.fault);
  if (!halt.unsupported.empty()) throw Declined("the cpu backend cannot run " + halt.unsupported);
  if (!halt.cluster) return;
  config.cluster = *halt.cluster;
  run_grid(config, wave, launcher, thread_body);
}

void require_cluster(unsigned x, unsigned y, unsigned z) {
  const dim3 given = BlockRunner::running->cluster().grid.config.cluster;
  if (given.x == x && given.y == y && given.z == z) return;
  BlockRunner::running->abandon({.cluster = dim3(x, y, z)});
}

}  // namespace gemmlab::cpu
