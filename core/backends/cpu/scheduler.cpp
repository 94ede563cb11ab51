// Runs a grid. A wave goes as far as it can before the next one starts, because that order is the
// most likely to expose a missing barrier.
#include <array>
#include <atomic>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <gemmlab/rounding.hpp>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "backends/cpu/runtime.hpp"
#include "backends/cpu/watch/block_watch.hpp"
#include "support/machine.hpp"

__thread uint3 threadIdx, blockIdx, blockDim, gridDim;
__thread int warpSize;

namespace gemmlab::cpu {
namespace {

namespace context = boost::context;

constexpr std::size_t kStackBytes = std::size_t{256} << 10;
// Each stack is two mappings, and Linux allows a process 65530.
constexpr std::size_t kMostHostThreads = 16;
constexpr int kMostLanes = 64;
constexpr std::size_t kDynamicSharedBytes = std::size_t{256} << 10;
constexpr std::size_t kOverrun = 1024, kUnderrun = std::size_t{16} << 10;

// A stack that outlives its fibers, since mapping one costs more than most threads' work.
class KeptStack {
 public:
  KeptStack() : stack_(context::protected_fixedsize_stack(kStackBytes).allocate()) {}
  KeptStack(const KeptStack&) = delete;
  KeptStack& operator=(const KeptStack&) = delete;
  ~KeptStack() { context::protected_fixedsize_stack(kStackBytes).deallocate(stack_); }

  struct Loan {
    context::stack_context stack;
    [[nodiscard]] context::stack_context allocate() const { return stack; }
    void deallocate(context::stack_context& /*stack*/) const {}
  };

  // The tops of the stacks are staggered, so that they do not compete for the same cache sets.
  [[nodiscard]] Loan lend(std::size_t thread) const {
    Loan loan{stack_};
    const std::size_t shift = thread % 64 * 256;
    loan.stack.sp = static_cast<char*>(stack_.sp) - shift;
    loan.stack.size -= shift;
    return loan;
  }

  [[nodiscard]] Span span() const {
    return Span::of(static_cast<char*>(stack_.sp) - stack_.size, stack_.size);
  }

 private:
  context::stack_context stack_;
};

struct PendingCopy {
  void* to;
  const void* from;
  int bytes, source_bytes, group;
};

enum class State : std::uint8_t { kReady, kAtMeeting, kAtBarrier, kEnded };

struct GpuThread {
  std::unique_ptr<KeptStack> stack = std::make_unique<KeptStack>();
  context::fiber fiber;
  uint3 index{};
  int lane = 0;
  State state = State::kEnded;
  std::uint64_t mask = 0;  // of its meeting: the lanes that it waits for, and then those that came
  int committed_groups = 0;
  std::vector<PendingCopy> copies;
};

class BlockRunner {
 public:
  // Watches the blocks that run from now on. Null stops the watching.
  void watch_for(GridWatch* grid) {
    watch_ = grid == nullptr ? nullptr
                             : std::make_unique<BlockWatch>(
                                   *grid, dynamic_shared(),
                                   Span::of(dynamic_shared_.data(), dynamic_shared_.size()));
  }
  [[nodiscard]] bool is_watched() const { return watch_ != nullptr; }

  void run(const LaunchConfig& config, std::size_t block, int wave,
           const std::function<void()>& body, bool backwards) {
    const std::size_t count = std::size_t{config.block.x} * config.block.y * config.block.z;
    if (threads_.size() < count) threads_.resize(count);
    // Real shared memory starts with arbitrary contents, so this is filled with NaN.
    std::memset(dynamic_shared(), 0xFF,
                std::min(config.shared_bytes + kOverrun, kDynamicSharedBytes));
    blockIdx = index_in(config.grid, block);
    for (unsigned id = 0; id < count; ++id) {
      GpuThread& thread = threads_[id];
      thread.index = index_in(config.block, id);
      thread.lane = static_cast<int>(id % wave);
      thread.state = State::kReady;
      thread.committed_groups = 0;
      thread.copies.clear();
    }
    body_ = &body;
    if (watch_) watch_->begin_block(block);
    const std::size_t waves = ceil_div(count, wave);
    do {
      for (std::size_t turn = 0; turn < waves; ++turn) {
        const std::size_t first = (backwards ? waves - 1 - turn : turn) * wave;
        run_wave({&threads_[first], std::min<std::size_t>(wave, count - first)});
        if (watch_) watch_->pause_wave();
      }
      last_votes_ = std::exchange(votes_, 0);
    } while (release_barrier(count));
    if (watch_) watch_->end_block();
  }

  int barrier(bool vote, Address from) {
    votes_ += vote ? 1 : 0;
    if (watch_) watch_->arrive_at_barrier(from);
    pause(State::kAtBarrier);
    return last_votes_;
  }

  Meeting meet(const void* offer, int bytes, std::uint64_t mask, Address from) {
    const int lane = current_->lane;
    std::memcpy(slot(open_table_, lane), offer, bytes);
    // CUDA code means the whole warp by its 32 bits, even where a wave is wider.
    current_->mask = mask == UINT32_MAX ? UINT64_MAX : mask;
    if (watch_) watch_->arrive_at_meeting(current_->mask, bytes == 0, from);
    pause(State::kAtMeeting);
    return {slot(open_table_ ^ 1, 0), current_->mask, lane};
  }

  // The block's fibers are dropped without unwinding. They may have stopped anywhere, and they own
  // nothing but their stacks.
  [[noreturn]] void abandon() {
    is_abandoned_ = true;
    pause(State::kAtBarrier);
    __builtin_unreachable();
  }

  GpuThread& current() { return *current_; }
  void* dynamic_shared() { return &dynamic_shared_[kUnderrun]; }

 private:
  using Table = std::array<unsigned char, std::size_t{kLaneSlotBytes} * kMostLanes>;

  unsigned char* slot(std::size_t table, int lane) {
    return &tables_.at(table).at(std::size_t{kLaneSlotBytes} * lane);
  }

  bool release_barrier(std::size_t count) {
    bool any = false;
    for (GpuThread& thread : std::span(threads_).first(count)) {
      if (thread.state != State::kAtBarrier) continue;
      thread.state = State::kReady;
      any = true;
    }
    if (any && watch_) watch_->pass_barrier();
    return any;
  }

  template <class Test>
  static std::uint64_t lanes_where(std::span<GpuThread> lanes, Test test) {
    std::uint64_t found = 0;
    for (const GpuThread& thread : lanes) found |= std::uint64_t{test(thread)} << thread.lane;
    return found;
  }

  // Lets the lanes of each complete meeting go on, and returns those that still wait.
  std::uint64_t release_meetings(std::span<GpuThread> lanes, std::uint64_t waiting) {
    const auto waiting_with = [&](std::uint64_t mask) {
      return waiting & lanes_where(lanes, [=](const GpuThread& one) { return one.mask == mask; });
    };
    const std::uint64_t alive =
        lanes_where(lanes, [](const GpuThread& one) { return one.state != State::kEnded; });
    const auto release = [&](std::uint64_t group, bool masks_agree = true) {
      for (GpuThread& thread : lanes) {
        if ((group >> thread.lane & 1) == 0) continue;
        thread.state = State::kReady;
        thread.mask = group;
      }
      waiting &= ~group;
      if (watch_ && group != 0)
        watch_->release_meeting({number_of(lanes.front()) / warpSize, group, group == alive},
                                masks_agree);
    };
    const std::uint64_t before = waiting;
    for (std::uint64_t unseen = waiting; unseen != 0;) {
      const std::uint64_t mask = lanes[std::countr_zero(unseen)].mask;
      const std::uint64_t group = waiting_with(mask);
      unseen &= ~group;
      if (mask != kArrivingLanes && (mask & alive & ~group) == 0) release(group);
    }
    if (waiting == before) release(waiting_with(kArrivingLanes));
    // The masks do not agree, or name lanes that wait at the block's barrier.
    if (waiting == before) release(waiting, false);
    return waiting;
  }

  void run_wave(std::span<GpuThread> lanes) {
    while (true) {
      for (GpuThread& thread : lanes) {
        if (thread.state == State::kReady) resume(thread);
      }
      const std::uint64_t waiting =
          lanes_where(lanes, [](const GpuThread& one) { return one.state == State::kAtMeeting; });
      if (waiting == 0) return;
      // The two tables alternate, because early lanes write their next values while late lanes
      // still read the last ones.
      open_table_ ^= 1;
      for (std::uint64_t left = release_meetings(lanes, waiting); left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        std::memcpy(slot(open_table_, lane), slot(open_table_ ^ 1, lane), kLaneSlotBytes);
      }
    }
  }

  void resume(GpuThread& thread) {
    current_ = &thread;
    threadIdx = thread.index;
    if (!thread.fiber) {
      thread.fiber = context::fiber(std::allocator_arg, thread.stack->lend(number_of(thread)),
                                    [this](context::fiber&& scheduler) {
                                      scheduler_ = std::move(scheduler);
                                      (*body_)();
                                      current_->state = State::kEnded;
                                      return std::move(scheduler_);
                                    });
    }
    if (watch_) watch_->resume(number_of(thread), thread.stack->span());
    thread.fiber = std::move(thread.fiber).resume();
    if (watch_) watch_->pause(thread.state == State::kEnded);
    if (!std::exchange(is_abandoned_, false)) return;
    for (GpuThread& other : threads_) {
      std::construct_at(&other.fiber);
      other.state = State::kEnded;
    }
  }

  [[nodiscard]] int number_of(const GpuThread& thread) const {
    return static_cast<int>(&thread - threads_.data());
  }

  void pause(State state) {
    current_->state = state;
    scheduler_ = std::move(scheduler_).resume();
  }

  // It never moves, as a rewritten `extern __shared__` keeps its address.
  alignas(128) std::array<unsigned char, kUnderrun + kDynamicSharedBytes> dynamic_shared_{};
  std::vector<GpuThread> threads_;
  std::array<Table, 2> tables_{};
  std::size_t open_table_ = 0;
  int votes_ = 0, last_votes_ = 0;
  GpuThread* current_ = nullptr;
  const std::function<void()>* body_ = nullptr;
  context::fiber scheduler_;
  std::unique_ptr<BlockWatch> watch_;
  bool is_abandoned_ = false;
};

thread_local BlockRunner* running = nullptr;

}  // namespace

void run_grid(const LaunchConfig& config, int wave, const std::function<void()>& thread_body) {
  static std::vector<BlockRunner> runners(std::min(usable_cores(), kMostHostThreads));
  static std::size_t launches = 0;
  ++launches;
  const dim3 grid = config.grid;
  const std::size_t blocks = std::size_t{grid.x} * grid.y * grid.z;
  const std::size_t host_threads = std::min(runners.size(), blocks);
  std::optional<GridWatch> watch;
  if (Watch::current != nullptr) watch.emplace(*Watch::current, config, host_threads);
  // Blocks alternate the order of their waves, because a race may show in only one order. A watched
  // launch always starts with the same order, so that its findings are reproducible.
  const std::size_t first_order = watch ? 1 : launches;
  std::atomic<std::size_t> next_block = 0;
  const auto work = [&](std::size_t host_thread) {
    BlockRunner& runner = *(running = &runners[host_thread]);
    gridDim = {grid.x, grid.y, grid.z};
    blockDim = {config.block.x, config.block.y, config.block.z};
    warpSize = wave;
    if (watch) watch->turns.wait_for(host_thread);
    for (std::size_t id = next_block++; id < blocks; id = next_block++) {
      if (watch && watch->watch.is_stopped) break;
      if (watch && !runner.is_watched()) runner.watch_for(&*watch);
      runner.run(config, id, wave, thread_body, (id + first_order) % 2 == 0);
    }
    runner.watch_for(nullptr);
    if (watch) watch->turns.leave();
  };
  std::vector<std::jthread> helpers;
  for (std::size_t i = 1; i < host_threads; ++i) helpers.emplace_back(work, i);
  work(0);
}

void abandon_block() { running->abandon(); }

void* dynamic_shared_memory() { return running->dynamic_shared(); }
int block_barrier(bool vote) { return running->barrier(vote, GEMMLAB_CALLER_); }
Meeting meet_bytes(const void* offer, int bytes, std::uint64_t mask) {
  return running->meet(offer, bytes, mask, GEMMLAB_CALLER_);
}

void start_copy(void* to, const void* from, int bytes, int source_bytes) {
  if (BlockWatch::running != nullptr)
    BlockWatch::running->start_copy(Span::of(to, bytes), Span::of(from, source_bytes),
                                    GEMMLAB_CALLER_);
  // A GPU faults on a misaligned copy.
  if ((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % bytes != 0)
    __builtin_trap();
  GpuThread& thread = running->current();
  thread.copies.push_back({to, from, bytes, source_bytes, thread.committed_groups});
  std::memset(to, 0xFF, bytes);  // a read before the wait must get neither old nor new data
}

void commit_copies() { ++running->current().committed_groups; }

void wait_for_copies(int groups_left_pending) {
  GpuThread& thread = running->current();
  std::erase_if(thread.copies, [&](const PendingCopy& copy) {
    if (copy.group >= thread.committed_groups - groups_left_pending) return false;
    std::memset(copy.to, 0, copy.bytes);
    std::memcpy(copy.to, copy.from, copy.source_bytes);
    if (BlockWatch::running != nullptr)
      BlockWatch::running->land_copy(Span::of(copy.to, copy.bytes));
    return true;
  });
}

}  // namespace gemmlab::cpu
