// The keywords, vector types and built-in variables of the kernel language.
#pragma once

#include <cstddef>

#define GEMMLAB_BACKEND_CPU_ 1
#define GEMMLAB_CPU_API __attribute__((visibility("default")))

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
// A block runs from start to end on one host thread, so that thread's storage is the block's.
#define __shared__ thread_local

#define GEMMLAB_VECTOR_TYPES_(name, T)                                               \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                 \
  struct name##3 { T x, y, z; };                                                     \
  struct alignas(4 * sizeof(T) < 16 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                 \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

GEMMLAB_VECTOR_TYPES_(char, signed char)
GEMMLAB_VECTOR_TYPES_(uchar, unsigned char)
GEMMLAB_VECTOR_TYPES_(short, short)
GEMMLAB_VECTOR_TYPES_(int, int)
GEMMLAB_VECTOR_TYPES_(uint, unsigned)
GEMMLAB_VECTOR_TYPES_(longlong, long long)
GEMMLAB_VECTOR_TYPES_(float, float)
GEMMLAB_VECTOR_TYPES_(double, double)
#undef GEMMLAB_VECTOR_TYPES_

struct dim3 {
  // NOLINTNEXTLINE(*-explicit-constructor): a count converts to a dim3, as in HIP
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  unsigned x, y, z;
};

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
inline void __threadfence_block() {}
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
[[noreturn]] inline void __trap() { __builtin_trap(); }

#define HIP_DYNAMIC_SHARED(type, name) \
  auto* name = static_cast<type*>(::gemmlab::cpu::dynamic_shared_memory());
