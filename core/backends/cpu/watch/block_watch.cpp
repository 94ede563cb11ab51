#include "backends/cpu/watch/block_watch.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace gemmlab::cpu {
namespace {

bool is_write(Operation operation) {
  return operation != Operation::kRead && operation != Operation::kAtomicRead &&
         operation != Operation::kAsyncRead;
}

std::uint8_t digest_of(Address source) { return source % 251 + 1; }

}  // namespace

BlockWatch::BlockWatch(GridWatch& grid, ClusterWatch& cluster, const void* dynamic, Span room)
    : grid_(grid),
      cluster_(cluster),
      watch_(grid.watch),
      threads_(static_cast<int>(grid.config.block.x * grid.config.block.y * grid.config.block.z)),
      locals_(watch_.module.thread_locals()),
      dynamic_{"dynamic_shared", Array::Kind::kShared, Span::of(dynamic, grid.config.shared_bytes),
               room, room},
      order_(threads_, arch_.wave, grid.publications, cluster.blocks),
      races_(arch_, order_, watch_.findings),
      convergence_(threads_, arch_, watch_.findings),
      requests_(arch_, watch_.sites),
      callers_(threads_),
      orders_memory_(threads_) {
  std::vector<Array*> arrays{&dynamic_};
  for (std::vector<Array>* list : {&grid.globals, &locals_.arrays}) {
    for (Array& array : *list) arrays.push_back(&array);
  }
  map_ = MemoryMap(arrays);
  cluster.watches.push_back(this);
}

void BlockWatch::begin_block(std::size_t block) {
  order_.begin_block(block);
  convergence_.begin_block();
  std::ranges::fill(callers_, kNoSite);
}

void BlockWatch::resume(int thread, Span stack) {
  running = this;
  thread_ = thread;
  stack_ = stack;
  caller_ = callers_[thread];
  order_.switch_to(thread);
}

void BlockWatch::pause(bool has_ended) {
  running = nullptr;
  callers_[thread_] = caller_;
  races_.settle_write();
  if (!has_ended) return;
  convergence_.end_thread(thread_);
  registers_.free(thread_, UINT32_MAX);
}

void BlockWatch::arrive_at_barrier(Address from, bool must_converge) {
  note_wait(from);
  if (must_converge) convergence_.arrive_at_barrier(last_waits_[thread_]);
}

void BlockWatch::pass_barrier() {
  races_.end_epoch();
  convergence_.pass_barrier();
  order_.pass_barrier();
}

void BlockWatch::arrive_at_meeting(std::uint64_t mask, bool orders_memory, Address from) {
  orders_memory_[thread_] = orders_memory;
  convergence_.arrive_at_meeting(order_.touch_at(site_of(from)), mask);
}

void BlockWatch::release_meeting(const LaneGroup& group, bool masks_agree) {
  if (!masks_agree) convergence_.give_up_on_meeting(group.wave, group.lanes);
  order_.meet(group, orders_memory_[group.wave * arch_.wave + std::countr_zero(group.lanes)]);
  if (group.is_whole_wave) requests_.close();
}

void BlockWatch::access_memory(Address address, std::size_t bytes, Operation operation,
                               Address from, bool is_volatile) {
  const Touch now = order_.touch_at(site_of(from));
  Array* array = admit(now, address, bytes, operation);
  if (array == nullptr) return;
  const bool writes = is_write(operation);
  if (writes && !array->is_shared()) convergence_.store(now);
  if (array->kind == Array::Kind::kInput) return;
  if (operation == Operation::kRead && !array->is_shared()) poll();

  const bool is_atomic =
      operation == Operation::kAtomicRead || operation == Operation::kAtomicWrite;
  if (is_atomic || (is_volatile && !writes)) order_.acquire(address);
  // A volatile access to global memory counts as atomic, because blocks signal through such flags.
  // In shared memory it can still race.
  if (is_atomic || (is_volatile && !array->is_shared())) {
    races_.atomic(*array, address, bytes, now, writes);
  } else if (writes) {
    races_.write(*array, address, bytes, now);
  } else {
    races_.read(*array, address, bytes, now);
  }
  if (writes && (is_atomic || is_volatile)) order_.release(address);
}

Array* BlockWatch::array_at(Address address, std::uint32_t& zone) {
  Array* array = map_.find(address, zone);
  if (cluster_.watches.size() == 1 || (array != nullptr && array->own.holds(address))) return array;
  for (BlockWatch* other : cluster_.watches) {
    std::uint32_t its_zone = zone;
    Array* remote = other->map_.find(address, its_zone);
    if (remote != nullptr && (array == nullptr || remote->own.holds(address))) array = remote;
  }
  return array;
}

Array* BlockWatch::admit(const Touch& now, Address address, std::size_t bytes,
                         Operation operation) {
  Array* array = array_at(address, watch_.sites[now.site].last_zone);
  if (array == nullptr) {
    require_mapped(now, address, operation);
    return nullptr;
  }
  const Spot spot{array, address, bytes};
  const bool writes = is_write(operation);
  if (!array->own.holds(address, bytes) || (writes && array->is_in_padding(address, bytes))) {
    refuse(now, spot, operation);
    return nullptr;
  }
  if (array->kind == Array::Kind::kPointerToDynamic) {
    if (dynamic_.name != array->name) dynamic_.name = array->name;
    dynamic_.element_bytes = array->element_bytes;
    dynamic_.inner_extents = array->inner_extents;
    return nullptr;
  }
  if (writes && array->kind == Array::Kind::kInput)
    watch_.findings.add(FindingKind::kInputWritten, Severity::kNote, {{now, action_of(operation)}},
                        spot, [&] { return spot.text() + " is an input, and is written"; });
  if (counts_requests_)
    requests_.add(now.site, array->is_shared(), thread_ % arch_.wave, address, bytes, writes);
  return array;
}

void BlockWatch::refuse(const Touch& now, const Spot& spot, Operation operation) {
  const auto holds_it = [&](Span other) { return other.holds(spot.address, spot.bytes); };
  if (std::ranges::any_of(locals_.others, holds_it)) return;
  const Array& array = *spot.array;
  const Spot outside = spot.first_outside();
  watch_.findings.add(
      FindingKind::kOutOfBounds, Severity::kError, {{now, action_of(operation)}}, outside, [&] {
        return outside.text() + " is out of bounds: " +
               (&array == &dynamic_ ? "the launch gives " + std::to_string(array.own.size()) +
                                          " bytes of dynamic shared memory"
                                    : array.name + " has " + array.size_text());
      });
  if (is_write(operation) || !holds_it(array.readable)) stop();
}

// Stops at an unmapped address far from any array, as when an index has wrapped round.
void BlockWatch::require_mapped(const Touch& now, Address address, Operation operation) {
  static const int page_shift = std::countr_zero<Address>(sysconf(_SC_PAGESIZE));
  const Address page = address >> page_shift;
  Address& known = mapped_pages_[page % mapped_pages_.size()];
  if (known == page + 1) return;
  unsigned char is_resident = 0;
  if (mincore(std::bit_cast<void*>(page << page_shift), 1, &is_resident) == 0 || errno != ENOMEM) {
    known = page + 1;
    return;
  }
  // This is not reported after an earlier overrun, which may be its cause.
  if (std::ranges::count(watch_.findings.all(), FindingKind::kOutOfBounds, &AccessFinding::kind) >
      0)
    stop();
  watch_.findings.add(FindingKind::kOutOfBounds, Severity::kError, {{now, action_of(operation)}},
                      {}, [] { return "this address is out of bounds, and far from any array"; });
  stop();
}

void BlockWatch::misaligned(Address address, std::size_t alignment, std::string_view type,
                            Address from) {
  const Touch now = order_.touch_at(site_of(from));
  const std::size_t needed = std::min<std::size_t>(alignment, 16);
  const Spot spot{map_.find(address, watch_.sites[now.site].last_zone), address, needed};
  if (spot.array == nullptr || address % needed == 0) return;
  watch_.findings.add(
      FindingKind::kMisaligned, arch_.is_amd() ? Severity::kWarning : Severity::kError,
      {{now, "makes that access"}}, spot, [&] {
        return "the " + std::string(type) + " at " + spot.text() + " is misaligned: it lies " +
               std::to_string(address % needed) + " bytes past a multiple of " +
               std::to_string(needed) + ". " + std::string(arch_.name) +
               (arch_.is_amd() ? " allows that, but an NVIDIA GPU does not" : " refuses that");
      });
  if (!arch_.is_amd()) stop();
}

void BlockWatch::start_copy(Span to, Span source, Address from) {
  for (const Address address : {to.begin, source.begin}) {
    if (address % to.size() != 0) misaligned(address, to.size(), "asynchronous copy", from);
  }
  if (source.size() > 0) access(source.begin, source.size(), Operation::kRead, from);
  Touch now = order_.touch_at(site_of(from));
  now.time = Touch::kInFlight;
  now.source_digest = digest_of(source.begin);
  if (Array* array = admit(now, to.begin, to.size(), Operation::kCopy))
    races_.write(*array, to.begin, to.size(), now);
}

void BlockWatch::land_copy(Span to, std::optional<Completion> done) {
  std::uint32_t zone = 0;
  Array* array = map_.find(to.begin, zone);
  if (array != nullptr && array->own.holds(to.begin, to.size()))
    races_.land_copy(*array, to.begin, to.size(),
                     done ? done->as_time() : order_.touch_at(kNoSite).time);
}

// These units do not go through the banks as a wave's requests do, so they are not counted.
void BlockWatch::access_until(Completion done, Span place, Address source, Address from) {
  Touch now = order_.touch_at(site_of(from));
  now.time = done.as_time();
  now.source_digest = source != 0 ? digest_of(source) : 0;
  const bool counted = std::exchange(counts_requests_, false);
  Array* array =
      admit(now, place.begin, place.size(), source != 0 ? Operation::kCopy : Operation::kAsyncRead);
  counts_requests_ = counted;
  if (array == nullptr) return;
  source != 0 ? races_.write(*array, place.begin, place.size(), now)
              : races_.read(*array, place.begin, place.size(), now);
}

void BlockWatch::access_in_bulk(Span place, Operation operation, Address from) {
  const bool counted = std::exchange(counts_requests_, false);
  access(place.begin, place.size(), operation, from);
  counts_requests_ = counted;
}

std::string BlockWatch::name_of(Span place) {
  std::uint32_t zone = 0;
  const Array* array = array_at(place.begin, zone);
  return array != nullptr ? Spot{array, place.begin, place.size()}.text() : "outside shared memory";
}

void BlockWatch::fault(FindingKind kind, const std::string& message, Address from) {
  const Deed deed{order_.touch_at(site_of(from)), "does so here"};
  watch_.findings.add_fault(kind, {&deed, 1}, message);
  stop();
}

void BlockWatch::check_launch_bounds(long most_threads, Address from) {
  if (threads_ <= most_threads) return;
  watch_.findings.add(FindingKind::kLaunchBounds, Severity::kError,
                      {{order_.touch_at(site_of(from)), "starts here"}}, {}, [&] {
                        return "a block has " + std::to_string(threads_) +
                               " threads, and __launch_bounds__ allows " +
                               std::to_string(most_threads) + ". A GPU refuses that launch";
                      });
  stop();
}

void BlockWatch::poll() {
  constexpr unsigned kPollsATurn = 1 << 14;
  if (++polls_ % kPollsATurn != 0) return;
  running = nullptr;
  grid_.turns.pass();
  running = this;
  if (watch_.is_stopped) abandon_block();
}

void BlockWatch::stop() {
  watch_.is_stopped = true;
  abandon_block();
}

}  // namespace gemmlab::cpu
