// Brings large matrices to the host. A runtime copies into ordinary memory on one thread, which
// would be most of the time that a check takes.
#pragma once

#include <algorithm>
#include <cstring>
#include <future>
#include <gemmlab/runtime.hpp>
#include <vector>

namespace gemmlab {

// The device fills one half of a pinned buffer while several threads empty the other.
class PinnedRelay {
 public:
  static constexpr std::size_t kHalfBytes = std::size_t{32} << 20;

  // Returns false, with nothing done, if the host has no pinned memory to give.
  bool download(void* to, const std::byte* from, std::size_t bytes, hipStream_t stream) {
    if (!pinned_ && !allocate()) return false;
    std::vector<std::future<void>> emptying;
    for (std::size_t done = 0; done < bytes; done += kHalfBytes) {
      std::byte* half = pinned_.get() + done % (2 * kHalfBytes);
      const std::size_t size = std::min(kHalfBytes, bytes - done);
      check(hipMemcpyAsync(half, from + done, size, hipMemcpyDeviceToHost, stream), "the kernel");
      check(hipStreamSynchronize(stream), "the kernel");
      emptying.clear();  // which waits for them
      for (std::size_t at = 0; at < size; at += kThreadBytes) {
        emptying.push_back(std::async(std::launch::async, [=] {
          std::memcpy(static_cast<std::byte*>(to) + done + at, half + at,
                      std::min(size - at, kThreadBytes));
        }));
      }
    }
    return true;
  }

 private:
  static constexpr std::size_t kThreadBytes = kHalfBytes / 8;

  bool allocate() {
    void* memory = nullptr;
    if (hipHostMalloc(&memory, 2 * kHalfBytes) != hipSuccess) {
      static_cast<void>(hipGetLastError());
      return false;
    }
    pinned_.reset(static_cast<std::byte*>(memory),
                  [](void* owned) { static_cast<void>(hipHostFree(owned)); });
    return true;
  }

  std::shared_ptr<std::byte> pinned_;
};

}  // namespace gemmlab
