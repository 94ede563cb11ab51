// HIP's names for nvcc. HIP's own NVIDIA headers do not compile against CUDA 13.
#pragma once

#include <cuda_runtime.h>

#include <gemmlab_generated/hip_names.h>

#include "../../vector_operators.hpp"

#define GEMMLAB_BACKEND_CUDA_ 1

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(symbol) symbol
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(kernel, ...) GEMMLAB_LAUNCH_((kernel), __VA_ARGS__)
// clang-format off
#define GEMMLAB_LAUNCH_(kernel, grid, block, shared, stream, ...) \
  kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__)
// clang-format on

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

// HIP's lane operations take no mask: they are for the lanes that arrive together. CUDA's headers
// use some of these words for other things, so the macros only rename them.
#ifdef __CUDACC__
#define GEMMLAB_UNMASKED_(name)                         \
  template <class... Arguments>                         \
  __device__ auto gemmlab_##name(Arguments... values) { \
    return __##name##_sync(__activemask(), values...);  \
  }
GEMMLAB_UNMASKED_(shfl)
GEMMLAB_UNMASKED_(shfl_up)
GEMMLAB_UNMASKED_(shfl_down)
GEMMLAB_UNMASKED_(shfl_xor)
GEMMLAB_UNMASKED_(ballot)
GEMMLAB_UNMASKED_(any)
GEMMLAB_UNMASKED_(all)
#undef GEMMLAB_UNMASKED_
#define __shfl gemmlab_shfl
#define __shfl_up gemmlab_shfl_up
#define __shfl_down gemmlab_shfl_down
#define __shfl_xor gemmlab_shfl_xor
#define __ballot gemmlab_ballot
#define __any gemmlab_any
#define __all gemmlab_all
#endif

// The cpu backend has no graphs, so these are not in cmake/GeneratedHeaders.cmake.
#define hipGraph_t cudaGraph_t
#define hipGraphNode_t cudaGraphNode_t
#define hipGraphGetNodes cudaGraphGetNodes
#define hipGraphDestroy cudaGraphDestroy
#define hipStreamBeginCapture cudaStreamBeginCapture
#define hipStreamEndCapture cudaStreamEndCapture
#define hipStreamCaptureModeRelaxed cudaStreamCaptureModeRelaxed
