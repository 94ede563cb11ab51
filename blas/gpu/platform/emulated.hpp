// What cuda.hpp has, for the tests on the cpu backend.
#pragma once

#include <gemmlab/runtime.hpp>

namespace gemmlab::blas {

inline bool is_capturing(hipStream_t /*stream*/) { return false; }

using CaptureMode = int;
inline void swap_capture_mode(CaptureMode& /*mode*/) {}
inline constexpr CaptureMode kRelaxedCapture = 0;

inline unsigned long long owner_of(hipStream_t /*stream*/) { return 0; }
inline int multiprocessors_of(hipStream_t /*stream*/) { return multiprocessors(); }
inline void load_kernels() {}

// It keeps nothing between calls.
class StreamOrderedPool {
 public:
  static bool is_supported() { return true; }
  explicit StreamOrderedPool(int /*device*/) {}

  static hipError_t take(void*& memory, std::size_t bytes, hipStream_t /*stream*/) {
    return hipMalloc(&memory, bytes);
  }
  static hipError_t give_back(void* memory, hipStream_t /*stream*/) { return hipFree(memory); }
  [[nodiscard]] static std::size_t held_bytes() { return 0; }
  static bool trim() { return false; }
};

}  // namespace gemmlab::blas
