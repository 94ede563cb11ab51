// The keywords and built-in variables of the kernel language.
#pragma once

#include <cstddef>

#include "vectors.hpp"
#include "watched.hpp"

#define GEMMLAB_BACKEND_CPU_ 1
#define GEMMLAB_CPU_API __attribute__((visibility("default")))

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __maxnreg__(registers)
#define __cluster_dims__(...) __attribute__((gemmlab_cluster_dims((__VA_ARGS__))))
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
// A block runs from start to end on one host thread, so that thread's storage is the block's.
#ifdef GEMMLAB_WATCHED_
#define __shared__ thread_local __attribute__((aligned(GEMMLAB_SHARED_SPACING_)))
#define __launch_bounds__(...) __attribute__((gemmlab_launch_bounds((__VA_ARGS__))))
#else
#define __shared__ thread_local __attribute__((aligned(16)))  // as it usually is on a GPU
#define __launch_bounds__(...)
#endif

// The scheduler sets these each time that it resumes a GPU thread.
extern GEMMLAB_CPU_API __thread uint3 threadIdx, blockIdx, blockDim, gridDim;
extern GEMMLAB_CPU_API __thread int warpSize;

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

namespace gemmlab::cpu {

GEMMLAB_CPU_API void* dynamic_shared_memory();

// Returns how many of the block's threads arrived with `vote` set.
GEMMLAB_CPU_API int block_barrier(bool vote);

// A kernel with __cluster_dims__ calls this first. The launch starts again if it has other
// clusters.
GEMMLAB_CPU_API void require_cluster(unsigned x = 1, unsigned y = 1, unsigned z = 1);

// Asynchronous copies land only when they are waited for, so a missing wait shows.
GEMMLAB_CPU_API void start_copy(void* to, const void* from, int bytes, int source_bytes);
GEMMLAB_CPU_API void commit_copies();
GEMMLAB_CPU_API void wait_for_copies(int groups_left_pending);

}  // namespace gemmlab::cpu

inline void __syncthreads() { gemmlab::cpu::block_barrier(false); }
inline int __syncthreads_count(int predicate) {
  return gemmlab::cpu::block_barrier(predicate != 0);
}
inline int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) > 0 ? 1 : 0; }
inline int __syncthreads_and(int predicate) {
  return gemmlab::cpu::block_barrier(predicate == 0) == 0 ? 1 : 0;
}
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
[[noreturn]] inline void __trap() { __builtin_trap(); }

#define HIP_DYNAMIC_SHARED(type, name) \
  auto* name = static_cast<type*>(::gemmlab::cpu::dynamic_shared_memory());
