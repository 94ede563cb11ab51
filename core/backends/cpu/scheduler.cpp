// Runs a grid. A wave goes as far as it can before the next one starts, which is the schedule
// that a missing barrier survives least.
#include <array>
#include <atomic>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "backends/cpu/runtime.hpp"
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
constexpr std::size_t kOverrun = 1024;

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

  // Staggered, or the tops of all stacks would compete for the same cache sets.
  [[nodiscard]] Loan lend(std::size_t thread) const {
    Loan loan{stack_};
    const std::size_t shift = thread % 64 * 256;
    loan.stack.sp = static_cast<char*>(stack_.sp) - shift;
    loan.stack.size -= shift;
    return loan;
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
  void run(const LaunchConfig& config, int wave, const std::function<void()>& body,
           bool backwards) {
    const dim3 block = config.block;
    const std::size_t count = std::size_t{block.x} * block.y * block.z;
    if (threads_.size() < count) threads_.resize(count);
    // NaN, as real shared memory starts out holding rubbish.
    std::memset(dynamic_shared_.data(), 0xFF,
                std::min(config.shared_bytes + kOverrun, dynamic_shared_.size()));
    for (unsigned id = 0; id < count; ++id) {
      GpuThread& thread = threads_[id];
      thread.index = {id % block.x, id / block.x % block.y, id / block.x / block.y};
      thread.lane = static_cast<int>(id % wave);
      thread.state = State::kReady;
      thread.committed_groups = 0;
      thread.copies.clear();
    }
    body_ = &body;
    const std::size_t waves = (count + wave - 1) / wave;
    do {
      for (std::size_t turn = 0; turn < waves; ++turn) {
        const std::size_t first = (backwards ? waves - 1 - turn : turn) * wave;
        run_wave({&threads_[first], std::min<std::size_t>(wave, count - first)});
      }
      last_votes_ = std::exchange(votes_, 0);
    } while (release_barrier(count));
  }

  int barrier(bool vote) {
    votes_ += vote ? 1 : 0;
    pause(State::kAtBarrier);
    return last_votes_;
  }

  Meeting meet(const void* offer, int bytes, std::uint64_t mask) {
    const int lane = current_->lane;
    std::memcpy(slot(open_table_, lane), offer, bytes);
    // CUDA code means the whole warp by its 32 bits, even where a wave is wider.
    current_->mask = mask == UINT32_MAX ? UINT64_MAX : mask;
    pause(State::kAtMeeting);
    return {slot(open_table_ ^ 1, 0), current_->mask, lane};
  }

  GpuThread& current() { return *current_; }
  void* dynamic_shared() { return dynamic_shared_.data(); }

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
    return any;
  }

  template <class Test>
  static std::uint64_t lanes_where(std::span<GpuThread> lanes, Test test) {
    std::uint64_t found = 0;
    for (const GpuThread& thread : lanes) found |= std::uint64_t{test(thread)} << thread.lane;
    return found;
  }

  // Lets the lanes of each complete meeting go on, and returns those that still wait.
  static std::uint64_t release_meetings(std::span<GpuThread> lanes, std::uint64_t waiting) {
    const auto waiting_with = [&](std::uint64_t mask) {
      return waiting & lanes_where(lanes, [=](const GpuThread& one) { return one.mask == mask; });
    };
    const auto release = [&](std::uint64_t group) {
      for (GpuThread& thread : lanes) {
        if ((group >> thread.lane & 1) == 0) continue;
        thread.state = State::kReady;
        thread.mask = group;
      }
      waiting &= ~group;
    };
    const std::uint64_t alive =
        lanes_where(lanes, [](const GpuThread& one) { return one.state != State::kEnded; });
    const std::uint64_t before = waiting;
    for (std::uint64_t unseen = waiting; unseen != 0;) {
      const std::uint64_t mask = lanes[std::countr_zero(unseen)].mask;
      const std::uint64_t group = waiting_with(mask);
      unseen &= ~group;
      if (mask != kArrivingLanes && (mask & alive & ~group) == 0) release(group);
    }
    if (waiting == before) release(waiting_with(kArrivingLanes));
    // The masks do not agree, or name lanes that wait at the block's barrier.
    if (waiting == before) release(waiting);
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
      // Two tables in turn: early lanes fill the next while late lanes still read the last.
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
      thread.fiber =
          context::fiber(std::allocator_arg, thread.stack->lend(&thread - threads_.data()),
                         [this](context::fiber&& scheduler) {
                           scheduler_ = std::move(scheduler);
                           (*body_)();
                           current_->state = State::kEnded;
                           return std::move(scheduler_);
                         });
    }
    thread.fiber = std::move(thread.fiber).resume();
  }

  void pause(State state) {
    current_->state = state;
    scheduler_ = std::move(scheduler_).resume();
  }

  // It never moves, as a rewritten `extern __shared__` keeps its address.
  alignas(128) std::array<unsigned char, kDynamicSharedBytes> dynamic_shared_{};
  std::vector<GpuThread> threads_;
  std::array<Table, 2> tables_{};
  std::size_t open_table_ = 0;
  int votes_ = 0, last_votes_ = 0;
  GpuThread* current_ = nullptr;
  const std::function<void()>* body_ = nullptr;
  context::fiber scheduler_;
};

thread_local BlockRunner* running = nullptr;

}  // namespace

void run_grid(const LaunchConfig& config, int wave, const std::function<void()>& thread_body) {
  static std::vector<BlockRunner> runners(std::min(usable_cores(), kMostHostThreads));
  static std::size_t launches = 0;
  ++launches;
  const dim3 grid = config.grid;
  const std::size_t blocks = std::size_t{grid.x} * grid.y * grid.z;
  std::atomic<std::size_t> next_block = 0;
  const auto work = [&](BlockRunner& runner) {
    running = &runner;
    gridDim = {grid.x, grid.y, grid.z};
    blockDim = {config.block.x, config.block.y, config.block.z};
    warpSize = wave;
    for (std::size_t id = next_block++; id < blocks; id = next_block++) {
      blockIdx = {static_cast<unsigned>(id % grid.x), static_cast<unsigned>(id / grid.x % grid.y),
                  static_cast<unsigned>(id / grid.x / grid.y)};
      // Both orders of the waves occur, as a race may show in only one.
      runner.run(config, wave, thread_body, (id + launches) % 2 == 0);
    }
  };
  std::vector<std::jthread> helpers;
  for (std::size_t i = 1; i < std::min(runners.size(), blocks); ++i)
    helpers.emplace_back(work, std::ref(runners[i]));
  work(runners.front());
}

void* dynamic_shared_memory() { return running->dynamic_shared(); }
int block_barrier(bool vote) { return running->barrier(vote); }
Meeting meet_bytes(const void* offer, int bytes, std::uint64_t mask) {
  return running->meet(offer, bytes, mask);
}

void start_copy(void* to, const void* from, int bytes, int source_bytes) {
  // A GPU faults on a misaligned copy.
  if ((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % bytes != 0)
    __builtin_trap();
  GpuThread& thread = running->current();
  thread.copies.push_back({to, from, bytes, source_bytes, thread.committed_groups});
  std::memset(to, 0xFF, bytes);  // in flight, it is neither the old data nor the new
}

void commit_copies() { ++running->current().committed_groups; }

void wait_for_copies(int groups_left_pending) {
  GpuThread& thread = running->current();
  std::erase_if(thread.copies, [&](const PendingCopy& copy) {
    if (copy.group >= thread.committed_groups - groups_left_pending) return false;
    std::memset(copy.to, 0, copy.bytes);
    std::memcpy(copy.to, copy.from, copy.source_bytes);
    return true;
  });
}

}  // namespace gemmlab::cpu
