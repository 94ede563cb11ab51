// A product with one thread for each entry, for n a multiple of 16, to build test kernels around.
#pragma once

#include <hip/hip_runtime.h>

inline constexpr unsigned kSide = 16;

struct Entry {
  unsigned x = threadIdx.x, y = threadIdx.y;
  unsigned row = blockIdx.y * kSide + y, column = blockIdx.x * kSide + x;

  __device__ float product(const float* a, const float* b, unsigned n) const {
    float sum = 0;
    for (unsigned i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + column];
    return sum;
  }
  __device__ void store(const float* a, const float* b, float* c, unsigned n) const {
    c[row * n + column] = product(a, b, n);
  }
};

// Keeps a value alive without changing the result.
__device__ inline void use(float value) { [[maybe_unused]] volatile float kept = value; }
