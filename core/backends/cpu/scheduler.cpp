// A wave goes as far as it can before the next one starts, because that order is the most likely to
// expose a missing barrier.
#include <gemmlab/rounding.hpp>

#include "backends/cpu/async_copies.hpp"
#include "backends/cpu/grid.hpp"

__thread uint3 threadIdx, blockIdx, blockDim, gridDim;
__thread int warpSize;

namespace gemmlab::cpu {
namespace {

template <class Test>
std::uint64_t lanes_where(std::span<GpuThread> lanes, Test test) {
  std::uint64_t found = 0;
  for (const GpuThread& thread : lanes) found |= std::uint64_t{test(thread)} << thread.lane;
  return found;
}

std::uint64_t lanes_in(std::span<GpuThread> lanes, GpuThread::State state) {
  return lanes_where(lanes, [=](const GpuThread& one) { return one.state == state; });
}

}  // namespace

void BlockRunner::join(Cluster& cluster, int rank) {
  running = this;
  cluster_ = &cluster;
  rank_ = rank;
  Grid& grid = cluster.grid;
  const dim3 blocks = grid.config.grid, block = grid.config.block;
  gridDim = {blocks.x, blocks.y, blocks.z};
  blockDim = {block.x, block.y, block.z};
  warpSize = grid.wave;
  count_ = std::size_t{block.x} * block.y * block.z;
  if (threads_.size() < count_) threads_.resize(count_);
  shared_memory_ = {reinterpret_cast<Address>(dynamic_shared()), grid.module.own_thread_locals()};
  if (!grid.watch) return;
  watch_ = std::make_unique<BlockWatch>(*grid.watch, cluster.watch, dynamic_shared(),
                                        Span::of(dynamic_shared_.data(), dynamic_shared_.size()));
}

void BlockRunner::leave() {
  for (GpuThread& thread : threads()) {
    std::construct_at(&thread.fiber);
    thread.state = State::kEnded;
  }
  watch_.reset();
  is_abandoned_ = false;
}

void BlockRunner::begin(std::size_t block, bool backwards) {
  const LaunchConfig& config = cluster_->grid.config;
  // Real shared memory starts with arbitrary contents, so this is filled with NaN.
  std::memset(dynamic_shared(), 0xFF,
              std::min(config.shared_bytes + kOverrun, kDynamicSharedBytes));
  blockIdx = index_in(config.grid, block);
  backwards_ = backwards;
  votes_ = 0;
  for (int number = 0; GpuThread & thread : threads()) {
    static_cast<ThreadMemory&>(thread) = {};
    thread.index = index_in(config.block, number);
    thread.lane = number % warpSize;
    thread.number = number++;
    thread.state = State::kReady;
  }
  if (watch_) watch_->begin_block(block);
}

void BlockRunner::take_turn() {
  if (cluster_->grid.is_halted) return;
  for (GpuThread& thread : threads()) {
    if (thread.state == State::kWaiting) thread.state = State::kReady;
  }
  const std::size_t wave = warpSize, waves = ceil_div(count_, wave);
  do {
    for (std::size_t turn = 0; turn < waves; ++turn) {
      const std::size_t first = (backwards_ ? waves - 1 - turn : turn) * wave;
      run_wave({&threads_[first], std::min(wave, count_ - first)});
      if (is_abandoned_) return;
      if (watch_) watch_->pause_wave();
    }
  } while (release_barrier());
  const auto has_ended = [](const GpuThread& thread) { return thread.state == State::kEnded; };
  if (watch_ && std::ranges::all_of(threads(), has_ended)) watch_->end_block();
}

int BlockRunner::barrier(bool vote, Address from, bool must_converge) {
  votes_ += vote ? 1 : 0;
  current_->site.from = from;
  if (watch_) watch_->arrive_at_barrier(from, must_converge);
  pause(State::kAtBarrier);
  return last_votes_;
}

Meeting BlockRunner::meet(const void* offer, int bytes, std::uint64_t mask, Address from) {
  GpuThread& thread = *current_;
  thread.offer = offer;
  thread.offered_bytes = bytes;
  // CUDA code means the whole warp by its 32 bits, even where a wave is wider.
  thread.mask = mask == UINT32_MAX ? UINT64_MAX : mask;
  if (watch_) watch_->arrive_at_meeting(thread.mask, bytes == 0, from);
  pause(State::kAtMeeting);
  return {slots_.data(), thread.mask, thread.lane};
}

void BlockRunner::yield_at(const Gate& gate) {
  current_->awaited = &gate;
  if (watch_) watch_->note_wait(current_->site.from);
  pause(State::kWaiting);
}

void BlockRunner::fault(FindingKind kind, const std::string& message) {
  if (watch_) watch_->fault(kind, message, current_->site.from);
  abandon({.fault = message + ", in thread " + std::to_string(current_->number) +
                    current_->site.text()});
}

void BlockRunner::abandon(Halt why) {
  cluster_->grid.stop(std::move(why));
  is_abandoned_ = true;
  pause(State::kAtBarrier);
  __builtin_unreachable();
}

bool BlockRunner::release_barrier() {
  const auto is_on_its_way = [](const GpuThread& thread) {
    return thread.state != State::kAtBarrier && thread.state != State::kEnded;
  };
  if (std::ranges::any_of(threads(), is_on_its_way)) return false;
  bool any = false;
  for (GpuThread& thread : threads()) {
    if (thread.state != State::kAtBarrier) continue;
    thread.state = State::kReady;
    any = true;
  }
  if (!any) return false;
  last_votes_ = std::exchange(votes_, 0);
  cluster_->idle_laps = 0;
  if (watch_) watch_->pass_barrier();
  return true;
}

// Lets the lanes of each complete meeting go on, and returns whether there were any.
bool BlockRunner::release_meetings(std::span<GpuThread> lanes) {
  const std::uint64_t before = lanes_in(lanes, State::kAtMeeting);
  if (before == 0) return false;
  std::uint64_t waiting = before;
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
      std::memcpy(&slots_[std::size_t{kLaneSlotBytes} * thread.lane], thread.offer,
                  thread.offered_bytes);
    }
    waiting &= ~group;
    if (watch_ && group != 0)
      watch_->release_meeting({lanes.front().number / warpSize, group, group == alive},
                              masks_agree);
  };
  for (std::uint64_t unseen = waiting; unseen != 0;) {
    const std::uint64_t mask = lanes[std::countr_zero(unseen)].mask;
    const std::uint64_t group = waiting_with(mask);
    unseen &= ~group;
    if (mask != kArrivingLanes && (mask & alive & ~group) == 0) release(group);
  }
  if (waiting != before) return true;
  // A lane that waits at a gate may yet come.
  const bool more_may_come = lanes_in(lanes, State::kWaiting) != 0;
  if (!more_may_come || cluster_->idle_laps > 2) release(waiting_with(kArrivingLanes));
  // The masks do not agree, or name lanes that wait at the block's barrier.
  if (waiting == before && !more_may_come) release(waiting, false);
  return waiting != before;
}

void BlockRunner::run_wave(std::span<GpuThread> lanes) {
  do {
    for (GpuThread& thread : lanes) {
      if (thread.state == State::kReady) resume(thread);
      if (is_abandoned_) return;
    }
  } while (release_meetings(lanes));
}

void BlockRunner::resume(GpuThread& thread) {
  current_ = &thread;
  threadIdx = thread.index;
  if (!thread.fiber) {
    thread.fiber = boost::context::fiber(std::allocator_arg, thread.stack->lend(thread.number),
                                         [this](boost::context::fiber&& scheduler) {
                                           scheduler_ = std::move(scheduler);
                                           cluster_->grid.thread_body();
                                           current_->state = State::kEnded;
                                           --cluster_->live_threads;
                                           leave_cluster_barrier(*this);
                                           return std::move(scheduler_);
                                         });
  }
  if (watch_) watch_->resume(thread.number, thread.stack->span());
  thread.fiber = std::move(thread.fiber).resume();
  if (watch_) watch_->pause(thread.state == State::kEnded);
}

void BlockRunner::pause(State state) {
  current_->state = state;
  scheduler_ = std::move(scheduler_).resume();
}

void abandon_block() { BlockRunner::running->abandon({}); }

void* dynamic_shared_memory() { return BlockRunner::running->dynamic_shared(); }

int block_barrier(bool vote) {
  GpuThread& thread = BlockRunner::running->current();
  if (thread.has_loads_to_lds) land_copies(thread, INT32_MAX);
  return BlockRunner::running->barrier(vote, GEMMLAB_CALLER_);
}

Meeting meet_bytes(const void* offer, int bytes, std::uint64_t mask) {
  return BlockRunner::running->meet(offer, bytes, mask, GEMMLAB_CALLER_);
}

}  // namespace gemmlab::cpu
