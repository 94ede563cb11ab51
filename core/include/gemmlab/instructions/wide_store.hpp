#pragma once

#include <hip/hip_runtime.h>

namespace gemmlab {

// One 16-byte store to global memory. Left to itself, nvcc splits some in two, at half the rate.
__device__ inline void store_two(double* aligned, double first, double second) {
#ifdef __CUDA_ARCH__
  asm volatile("st.global.v2.f64 [%0], {%1, %2};" ::"l"(aligned), "d"(first), "d"(second));
#else
  *reinterpret_cast<double2*>(aligned) = make_double2(first, second);
#endif
}

}  // namespace gemmlab
