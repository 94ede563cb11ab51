// CUDA's names for the hip and cpu backends, so that a .cu file builds there unchanged.
#pragma once

#include <hip/hip_runtime.h>
// After it, so that the macros do not reach that header.
#include <gemmlab_generated/cuda_names.h>

#define cudaStreamLegacy (hipStream_t())
#define cudaError hipError_t
#define cudaHostAlloc hipHostMalloc
#define cudaSharedmemCarveoutDefault (-1)
#define cudaSharedmemCarveoutMaxL1 0
#define cudaSharedmemCarveoutMaxShared 100

// Helper headers test for this before they define their error checks.
#define __DRIVER_TYPES_H__

#ifdef GEMMLAB_BACKEND_CPU_
#include <gemmlab/compat/cpu/driver_api.hpp>
#endif

// ROCm gained the masked forms in 6.2, and wants a 64-bit mask, which CUDA code never passes.
#ifndef GEMMLAB_BACKEND_CPU_
#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __shfl_down_sync(mask, ...) __shfl_down(__VA_ARGS__)
#define __shfl_xor_sync(mask, ...) __shfl_xor(__VA_ARGS__)
#define __syncwarp(...) __builtin_amdgcn_wave_barrier()

// CUDA takes the kernel itself here, and ROCm only its address.
template <class... Parameters>
hipError_t hipFuncSetAttribute(void (*kernel)(Parameters...), hipFuncAttribute attribute,
                               int value) {
  return hipFuncSetAttribute(reinterpret_cast<const void*>(kernel), attribute, value);
}
#endif
