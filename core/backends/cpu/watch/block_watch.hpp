// Watches the blocks that one host thread runs. The scheduler tells it what their threads do, and
// the compiler's hooks tell it what they touch. It checks the bounds itself, and passes the rest
// on.
#pragma once

#include "backends/cpu/watch/busy_registers.hpp"
#include "backends/cpu/watch/convergence.hpp"
#include "backends/cpu/watch/memory_map.hpp"
#include "backends/cpu/watch/races.hpp"
#include "backends/cpu/watch/request_count.hpp"
#include "backends/cpu/watch/watch.hpp"

namespace gemmlab::cpu {

class BlockWatch;

// The blocks of a cluster can reach each other's shared memory.
struct ClusterWatch {
  std::vector<std::uint32_t> blocks;  // their numbers in the grid, by rank
  std::vector<BlockWatch*> watches;
};

class BlockWatch {
 public:
  // Null unless a watched GPU thread is running.
  static inline BlockWatch* running = nullptr;

  // Dynamic shared memory starts at `dynamic`, somewhere in `room`.
  BlockWatch(GridWatch& grid, ClusterWatch& cluster, const void* dynamic, Span room);
  BlockWatch(const BlockWatch&) = delete;
  BlockWatch& operator=(const BlockWatch&) = delete;

  // The scheduler calls these.
  void begin_block(std::size_t block);
  void resume(int thread, Span stack);
  void pause(bool has_ended);
  void release_meeting(const LaneGroup& group, bool masks_agree);
  void pause_wave() { requests_.close(); }
  void pass_barrier();
  void end_block() { races_.end_epoch(); }

  // The running GPU thread calls these. `from` is the return address of its call.
  void enter_function(Address from) { caller_ = site_of(from); }
  void leave_function() { caller_ = watch_.sites[caller_].caller; }
  void access(Address address, std::size_t bytes, Operation operation, Address from) {
    if (!stack_.holds(address)) return access_memory(address, bytes, operation, from, false);
    if (registers_.holds_any(thread_))
      registers_.check(order_.touch_at(site_of(from)), {address, address + bytes}, operation);
  }
  void volatile_access(Address address, std::size_t bytes, Operation operation, Address from) {
    if (!stack_.holds(address)) access_memory(address, bytes, operation, from, true);
  }
  void misaligned(Address address, std::size_t alignment, std::string_view type, Address from);
  void fence(Scope scope) { order_.fence(scope); }
  void start_copy(Span to, Span source, Address from);
  void land_copy(Span to, std::optional<Completion> done);
  // An access to shared memory by TMA or a wgmma. A write names its `source`.
  void access_until(Completion done, Span place, Address source, Address from);
  // An access of theirs to global memory, which counts as made at once.
  void access_in_bulk(Span place, Operation operation, Address from);
  void hold_registers(Span registers, Time group, Address from) {
    registers_.hold(order_.touch_at(site_of(from)), registers, group);
  }
  void free_registers(Time last_group) { registers_.free(thread_, last_group); }
  [[nodiscard]] Order& order() { return order_; }
  // "full[1]"
  [[nodiscard]] std::string name_of(Span place);
  [[noreturn]] void fault(FindingKind kind, const std::string& message, Address from);
  void note_wait(Address from) { last_waits_[thread_] = order_.touch_at(site_of(from)); }
  [[nodiscard]] Touch last_wait_of(int thread) const { return last_waits_[thread]; }
  void arrive_at_barrier(Address from, bool must_converge);
  void arrive_at_meeting(std::uint64_t mask, bool orders_memory, Address from);
  void check_launch_bounds(long most_threads, Address from);
  // Called after a read that may be waiting for another block. Now and then it lets the other
  // blocks run.
  void poll();

 private:
  SiteId site_of(Address from) { return watch_.sites.find(caller_, from); }
  Array* array_at(Address address, std::uint32_t& zone);
  void access_memory(Address address, std::size_t bytes, Operation operation, Address from,
                     bool is_volatile);
  // Checks the bounds, and returns the array if the access needs further checks, or else null. An
  // access that cannot be made safely stops the block.
  Array* admit(const Touch& now, Address address, std::size_t bytes, Operation operation);
  void refuse(const Touch& now, const Spot& spot, Operation operation);
  void require_mapped(const Touch& now, Address address, Operation operation);
  [[noreturn]] void stop();

  GridWatch& grid_;
  ClusterWatch& cluster_;
  Watch& watch_;
  const Arch& arch_ = current_arch();
  int threads_;
  WatchedModule::ThreadLocals locals_;
  Array dynamic_;
  MemoryMap map_;
  Order order_;
  RaceCheck races_;
  ConvergenceCheck convergence_;
  RequestCount requests_;
  bool counts_requests_ = watch_.request.counts;
  BusyRegisters registers_{threads_, watch_.findings};
  std::vector<Touch> last_waits_ = std::vector<Touch>(threads_);

  int thread_ = 0;
  Span stack_;
  SiteId caller_ = kNoSite;
  std::vector<SiteId> callers_;      // of the threads that are paused
  std::vector<bool> orders_memory_;  // whether each thread's last meeting does
  unsigned polls_ = 0;
  std::array<Address, 256> mapped_pages_ = {};  // host pages known to be mapped, each plus 1
};

}  // namespace gemmlab::cpu
