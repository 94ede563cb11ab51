// CUDA's primitives for cp.async.
#pragma once

#include "hip/hip_runtime.h"

inline void __pipeline_memcpy_async(void* to, const void* from, std::size_t bytes,
                                    std::size_t zeros = 0) {
  gemmlab::cpu::start_copy(to, from, static_cast<int>(bytes), static_cast<int>(bytes - zeros));
}
inline void __pipeline_commit() { gemmlab::cpu::commit_copies(); }
inline void __pipeline_wait_prior(std::size_t pending) {
  gemmlab::cpu::wait_for_copies(static_cast<int>(pending));
}
