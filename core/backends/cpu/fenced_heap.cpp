// The heap of a user's C function. Its blocks end at an unmapped page, so an overrun stops that
// function at the line at fault, and does not damage the heap that other kernels share.
// catalogue/host_functions.cpp has the linker send the function's calls here.
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <gemmlab/module.hpp>
#include <gemmlab/rounding.hpp>
#include <mutex>

namespace gemmlab {
namespace {

class FencedHeap {
 public:
  // Null for a block that the usual heap should hold.
  void* allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) {
    if (bytes < kFewestBytes || bytes > SIZE_MAX / 2 || alignment == 0 || alignment > page_)
      return nullptr;
    const std::size_t size = round_up(bytes, alignment);
    const std::size_t open_bytes = round_up(size, page_);
    const std::scoped_lock lock(mutex_);
    char* start = nullptr;
    if (const auto spare = spare_.extract(open_bytes)) {
      start = spare.mapped();
    } else if (used_.size() < kMostBlocks) {
      start = map(open_bytes);
    }
    if (start == nullptr) return nullptr;
    return used_.emplace(start + open_bytes - size, Block{start, open_bytes, size}).first->first;
  }

  // 0 for a block of the usual heap.
  std::size_t size_of(void* memory) {
    const std::scoped_lock lock(mutex_);
    const auto found = used_.find(memory);
    return found == used_.end() ? 0 : found->second.size;
  }

  // False for a block of the usual heap. The mapping is kept, so that timed launches make none.
  bool release(void* memory) {
    const std::scoped_lock lock(mutex_);
    const auto node = used_.extract(memory);
    if (!node) return false;
    // The smallest spare mappings are unmapped first, because a sweep's sizes mostly grow.
    const bool is_larger_than_all =
        spare_.empty() || node.mapped().open_bytes > spare_.rbegin()->first;
    while (spare_.size() >= (is_larger_than_all ? kMostSpareWhenGrowing : kMostSpare)) {
      const auto smallest = spare_.extract(spare_.begin());
      munmap(smallest.mapped(), smallest.key() + kFenceBytes);
    }
    spare_.emplace(node.mapped().open_bytes, node.mapped().start);
    return true;
  }

 private:
  struct Block {
    char* start;
    std::size_t open_bytes, size;
  };
  // Small blocks stay on the usual heap, because they are often passed to a library that frees them
  // itself.
  static constexpr std::size_t kFewestBytes = 512;
  static constexpr std::size_t kFenceBytes = std::size_t{1} << 20;
  static constexpr std::size_t kMostBlocks = 4096;  // each is two of the process's 65530 mappings
  static constexpr std::size_t kMostSpare = 256, kMostSpareWhenGrowing = 8;

  static char* map(std::size_t open_bytes) {
    void* start =
        mmap(nullptr, open_bytes + kFenceBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return nullptr;
    if (mprotect(start, open_bytes, PROT_READ | PROT_WRITE) == 0) return static_cast<char*>(start);
    munmap(start, open_bytes + kFenceBytes);
    return nullptr;
  }

  std::size_t page_ = sysconf(_SC_PAGESIZE);
  std::mutex mutex_;
  std::map<void*, Block> used_;
  std::multimap<std::size_t, char*> spare_;
};

// Never destroyed, as a module's statics may free their blocks at exit.
FencedHeap& heap() {
  static auto& only = *new FencedHeap;
  return only;
}

}  // namespace

extern "C" {
#pragma GCC visibility push(default)

void* __wrap_malloc(std::size_t bytes) {
  void* memory = heap().allocate(bytes);
  return memory != nullptr ? memory : std::malloc(bytes);
}

void __wrap_free(void* memory) {
  if (!heap().release(memory)) std::free(memory);
}

void* __wrap_calloc(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  void* memory = __builtin_mul_overflow(count, size, &bytes) ? nullptr : heap().allocate(bytes);
  return memory != nullptr ? std::memset(memory, 0, bytes) : std::calloc(count, size);
}

void* __wrap_realloc(void* old, std::size_t bytes) {
  if (old == nullptr) return __wrap_malloc(bytes);
  const std::size_t old_size = heap().size_of(old);
  if (old_size == 0) return std::realloc(old, bytes);
  void* memory = __wrap_malloc(bytes);
  if (memory == nullptr) return nullptr;
  std::memcpy(memory, old, std::min(old_size, bytes));
  heap().release(old);
  return memory;
}

void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  void* memory = heap().allocate(bytes, alignment);
  return memory != nullptr ? memory : std::aligned_alloc(alignment, bytes);
}

int __wrap_posix_memalign(void** memory, std::size_t alignment, std::size_t bytes) {
  *memory = heap().allocate(bytes, alignment);
  return *memory != nullptr ? 0 : posix_memalign(memory, alignment, bytes);
}

// operator new and operator delete, for objects and for arrays.
void* __wrap__Znwm(std::size_t bytes) {
  void* memory = heap().allocate(bytes);
  return memory != nullptr ? memory : ::operator new(bytes);
}
void __wrap__ZdlPv(void* memory) {
  if (!heap().release(memory)) ::operator delete(memory);
}
void* __wrap__Znam(std::size_t bytes) { return __wrap__Znwm(bytes); }
void __wrap__ZdaPv(void* memory) { __wrap__ZdlPv(memory); }
void __wrap__ZdlPvm(void* memory, std::size_t /*bytes*/) { __wrap__ZdlPv(memory); }
void __wrap__ZdaPvm(void* memory, std::size_t /*bytes*/) { __wrap__ZdlPv(memory); }

#pragma GCC visibility pop
}

}  // namespace gemmlab
