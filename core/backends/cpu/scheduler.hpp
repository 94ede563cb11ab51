// Runs the threads of one block after another, on one host thread.
#pragma once

#include <span>

#include "backends/cpu/gates.hpp"
#include "backends/cpu/gpu_thread.hpp"
#include "backends/cpu/shared_window.hpp"
#include "backends/cpu/watch/block_watch.hpp"

namespace gemmlab::cpu {

struct Cluster;

// Why a launch has ended early. With no member set, the access checks have stopped it.
struct Halt {
  std::string fault = {};
  std::string unsupported = {};
  std::optional<dim3> cluster = {};  // the kernel has one of its own, so it must start again
};

class BlockRunner {
 public:
  static inline thread_local BlockRunner* running = nullptr;

  // The calling host thread runs this rank of the cluster from now on, until it leaves.
  void join(Cluster& cluster, int rank);
  void leave();
  void begin(std::size_t block, bool backwards);
  // Runs until each thread has ended, or waits for one that has yet to act.
  void take_turn();

  // The running GPU thread calls these.
  int barrier(bool vote, Address from, bool must_converge = true);
  Meeting meet(const void* offer, int bytes, std::uint64_t mask, Address from);
  // Lets the other threads run, as this one needs the gate's phase to end.
  void yield_at(const Gate& gate);
  // Stops the launch, for a mistake of the running thread.
  [[noreturn]] void fault(FindingKind kind, const std::string& message);
  // The launch's fibers are dropped without unwinding. They may have stopped anywhere, and they own
  // nothing but their stacks.
  [[noreturn]] void abandon(Halt why);

  [[nodiscard]] GpuThread& current() const { return *current_; }
  [[nodiscard]] std::span<GpuThread> threads() { return std::span(threads_).first(count_); }
  [[nodiscard]] Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] BlockWatch* watch() const { return watch_.get(); }
  [[nodiscard]] void* dynamic_shared() { return &dynamic_shared_[kUnderrun]; }
  [[nodiscard]] SharedMemory shared_memory() const { return shared_memory_; }

 private:
  using State = GpuThread::State;
  static constexpr std::size_t kDynamicSharedBytes = std::size_t{256} << 10;
  static constexpr std::size_t kOverrun = 1024, kUnderrun = std::size_t{16} << 10;
  static constexpr int kMostLanes = 64;

  bool release_barrier();
  bool release_meetings(std::span<GpuThread> lanes);
  void run_wave(std::span<GpuThread> lanes);
  void resume(GpuThread& thread);
  void pause(State state);

  // It never moves, as a rewritten `extern __shared__` keeps its address.
  alignas(
      kSwizzlePeriod) std::array<unsigned char, kUnderrun + kDynamicSharedBytes> dynamic_shared_{};
  // The offers of the meetings that were released last.
  alignas(16) std::array<unsigned char, std::size_t{kLaneSlotBytes} * kMostLanes> slots_{};
  std::vector<GpuThread> threads_;
  std::size_t count_ = 0;
  Cluster* cluster_ = nullptr;
  int rank_ = 0;
  SharedMemory shared_memory_ = {};
  bool backwards_ = false;
  int votes_ = 0, last_votes_ = 0;
  GpuThread* current_ = nullptr;
  boost::context::fiber scheduler_;
  std::unique_ptr<BlockWatch> watch_;
  bool is_abandoned_ = false;
};

}  // namespace gemmlab::cpu
