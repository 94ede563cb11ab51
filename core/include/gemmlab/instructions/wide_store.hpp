#pragma once

#include <hip/hip_runtime.h>

#include <gemmlab/entry_run.hpp>

namespace gemmlab {

// One wide store to global memory, under a condition. Left to itself, nvcc puts a branch around it,
// and splits some in two, at half the rate.
__device__ inline void store_two_if(bool wanted, double* aligned, double first, double second) {
#ifdef __CUDA_ARCH__
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %3, 0; @p st.global.v2.f64 [%0], {%1, %2}; }" ::"l"(aligned),
      "d"(first), "d"(second), "r"(wanted ? 1 : 0));
#else
  if (wanted) *reinterpret_cast<double2*>(aligned) = make_double2(first, second);
#endif
}

__device__ inline void store_two_if(bool wanted, float* aligned, float first, float second) {
#ifdef __CUDA_ARCH__
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %3, 0; @p st.global.v2.f32 [%0], {%1, %2}; }" ::"l"(aligned),
      "f"(first), "f"(second), "r"(wanted ? 1 : 0));
#else
  if (wanted) *reinterpret_cast<float2*>(aligned) = make_float2(first, second);
#endif
}

template <class Value>
__device__ inline void store_two_if(bool wanted, Value* aligned, Value first, Value second) {
  if (wanted) *reinterpret_cast<EntryRun<Value, 2>*>(aligned) = {{first, second}};
}

}  // namespace gemmlab
