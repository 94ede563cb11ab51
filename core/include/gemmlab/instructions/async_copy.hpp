// NVIDIA's cp.async: copies from global to shared memory that bypass the registers.
#pragma once

#include <hip/hip_runtime.h>

namespace gemmlab::nvidia {

// Elsewhere these functions do nothing.
#if defined(GEMMLAB_BACKEND_CPU_) || __CUDA_ARCH__ >= 800
inline constexpr bool kHasAsyncCopies = true;
#else
inline constexpr bool kHasAsyncCopies = false;
#endif

// Copies `source_bytes`, and fills the rest of `Bytes` with zeros.
template <int Bytes>
__device__ inline void copy_async([[maybe_unused]] void* shared,
                                  [[maybe_unused]] const void* global,
                                  [[maybe_unused]] int source_bytes) {
  static_assert(Bytes == 4 || Bytes == 8 || Bytes == 16, "cp.async moves 4, 8 or 16 bytes");
#if defined(GEMMLAB_BACKEND_CPU_)
  cpu::start_copy(shared, global, Bytes, source_bytes);
#elif __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(global),
                 "r"(source_bytes)
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(global),
                 "n"(Bytes), "r"(source_bytes)
                 : "memory");
  }
#endif
}

// Closes a group: the copies that this thread has started since the last one.
__device__ inline void commit_copies() {
#if defined(GEMMLAB_BACKEND_CPU_)
  cpu::commit_copies();
#elif __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until at most `Pending` of this thread's groups are in flight.
template <int Pending>
__device__ inline void wait_for_copies() {
#if defined(GEMMLAB_BACKEND_CPU_)
  cpu::wait_for_copies(Pending);
#elif __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

}  // namespace gemmlab::nvidia
