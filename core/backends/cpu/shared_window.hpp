// The 32-bit addresses by which assembly names shared memory. Static and dynamic shared memory lie
// far apart on the host, and a wgmma keeps only 18 bits of an address. So each array gets its place
// in a small *window* when its address is first taken. Bits 24 and up are the rank of the block.
#pragma once

#include <optional>
#include <vector>

#include "backends/cpu/watch/array.hpp"

namespace gemmlab::cpu {

inline constexpr unsigned kSwizzlePeriod = 1024;
inline constexpr int kRankShift = 24;

// The swizzles of 32, 64 and 128 bytes shuffle the 16-byte chunks in each span of that size.
inline unsigned swizzled(unsigned address, unsigned span) {
  return address ^ (address >> 7 & (span / 16 - 1)) << 4;
}

// The module whose thread-local variables are a kernel's __shared__ ones.
class KernelModule {
 public:
  static const KernelModule& holding(Address code);

  // Where those start for the calling host thread.
  [[nodiscard]] Address own_thread_locals() const;
  [[nodiscard]] std::size_t thread_local_bytes() const { return bytes_; }
  // The variable at this offset from the start, or else the last one before it.
  [[nodiscard]] Span variable_at(Address offset) const;

 private:
  explicit KernelModule(Address code);

  std::size_t number_ = 0, bytes_ = 0;
  std::vector<Span> variables_;
};

// Where one block's shared memory starts on the host.
struct SharedMemory {
  Address dynamic, fixed;
};

class SharedWindow {
 public:
  SharedWindow(const KernelModule& module, std::size_t dynamic_bytes)
      : module_(module), regions_{{kSwizzlePeriod, dynamic_bytes, true, 0}} {}

  // It is empty if the address is not in this block's shared memory.
  std::optional<unsigned> offset_of(SharedMemory block, Address address);
  [[nodiscard]] Address address_of(SharedMemory block, unsigned offset) const;
  // For code that makes a shared address by cutting a pointer to 32 bits.
  [[nodiscard]] std::optional<Address> with_low_bits(SharedMemory block, unsigned bits) const;

 private:
  struct Region {
    unsigned offset;
    std::size_t bytes;
    bool is_dynamic;
    Address start;  // from that of its kind of memory
  };

  const KernelModule& module_;
  std::vector<Region> regions_;  // in the order of their offsets
};

}  // namespace gemmlab::cpu
