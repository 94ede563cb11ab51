// For clang-tidy alone: lets CUDA-only sources parse as host code.
#pragma once

#include_next <hip/hip_runtime.h>

#include <algorithm>
#include <cmath>

#undef GEMMLAB_LAUNCH_
#define GEMMLAB_LAUNCH_(kernel, grid, block, shared, stream, ...) \
  (launch_with(grid, block, shared, stream), kernel(__VA_ARGS__))
#define __launch_bounds__(...)

using std::max;
using std::min;

void launch_with(dim3 grid, dim3 block, size_t shared, cudaStream_t stream);
extern const uint3 threadIdx, blockIdx, blockDim, gridDim;
void __syncthreads();
void __syncwarp();
void __threadfence();
