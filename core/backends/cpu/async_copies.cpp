#include "backends/cpu/async_copies.hpp"

#include "backends/cpu/scheduler.hpp"

namespace gemmlab::cpu {

void start_copy_at(Address site, void* to, const void* from, int bytes, int source_bytes) {
  if (source_bytes == 0) from = nullptr;
  if (BlockWatch::running != nullptr)
    BlockWatch::running->start_copy(Span::of(to, bytes), Span::of(from, source_bytes), site);
  // A GPU faults on a misaligned copy.
  if ((reinterpret_cast<Address>(to) | reinterpret_cast<Address>(from)) % bytes != 0)
    __builtin_trap();
  GpuThread& thread = BlockRunner::running->current();
  thread.copies.push_back({to, from, bytes, source_bytes, thread.copy_groups});
  std::memset(to, 0xFF, bytes);  // a read before the wait must get neither old nor new data
}

void land_copies(GpuThread& thread, int end_group, std::optional<Completion> done) {
  std::erase_if(thread.copies, [&](const PendingCopy& copy) {
    if (copy.group >= end_group) return false;
    std::memset(copy.to, 0, copy.bytes);
    if (copy.source_bytes > 0) std::memcpy(copy.to, copy.from, copy.source_bytes);
    if (BlockWatch::running != nullptr)
      BlockWatch::running->land_copy(Span::of(copy.to, copy.bytes), done);
    return true;
  });
}

void start_copy(void* to, const void* from, int bytes, int source_bytes) {
  start_copy_at(GEMMLAB_CALLER_, to, from, bytes, source_bytes);
}

void commit_copies() { ++BlockRunner::running->current().copy_groups; }

void wait_for_copies(int groups_left_pending) {
  GpuThread& thread = BlockRunner::running->current();
  land_copies(thread, thread.copy_groups - groups_left_pending);
}

}  // namespace gemmlab::cpu
