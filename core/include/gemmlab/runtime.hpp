// Small helpers over the HIP runtime, for factories and kernels.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <gemmlab/archs.hpp>
#include <gemmlab/module.hpp>
#include <gemmlab/rounding.hpp>
#include <memory>
#include <string>

namespace gemmlab {

inline void check(hipError_t status, const char* action = "a runtime call") {
  if (status == hipSuccess) return;
  static_cast<void>(hipGetLastError());  // or the next launch would be blamed for it
  throw std::runtime_error(std::string(action) + " failed: " + hipGetErrorString(status));
}

// What a library's call may use of the device. Factories that run while this thread has one borrow
// their workspaces from it, and plan for its multiprocessors.
struct Allotment {
  std::function<void*(std::size_t bytes)> lend;  // It returns null to refuse.
  int multiprocessors;
};
__attribute__((visibility("hidden"))) inline const Allotment*& allotment() {
  thread_local const Allotment* current = nullptr;
  return current;
}

// Device memory for a launch to capture. The case is skipped when it does not fit.
template <class T>
std::shared_ptr<T> workspace(std::size_t count) {
  void* memory = nullptr;
  const std::size_t bytes = (count > 0 ? count : 1) * sizeof(T);
  if (allotment() != nullptr) {
    memory = allotment()->lend(count * sizeof(T));
    if (memory != nullptr) return {static_cast<T*>(memory), [](T* /*borrowed*/) {}};
  } else if (hipMalloc(&memory, bytes) == hipSuccess) {
    return {static_cast<T*>(memory), [](T* owned) { static_cast<void>(hipFree(owned)); }};
  } else {
    static_cast<void>(hipGetLastError());
  }
  throw Declined("its workspace of " + std::to_string(bytes) + " bytes does not fit");
}

inline int device_attribute(hipDeviceAttribute_t attribute) {
  int device = 0;
  int value = 0;
  check(hipGetDevice(&device), "hipGetDevice");
  check(hipDeviceGetAttribute(&value, attribute, device), "hipDeviceGetAttribute");
  return value;
}

// Compute units on AMD, streaming multiprocessors on NVIDIA.
inline int multiprocessors() {
  return allotment() != nullptr ? allotment()->multiprocessors
                                : device_attribute(hipDeviceAttributeMultiprocessorCount);
}

// What tells cards of one architecture apart. Only NVIDIA's have time models, so every other device
// gets an H100's figures.
struct DeviceRates {
  double memory_bytes_a_second_each = 3.35e12 / 132;  // the peak, for each multiprocessor
  int fp32_over_fp64 = 2;
};

inline DeviceRates device_rates() {
#ifdef GEMMLAB_BACKEND_CUDA_
  // Asking for a clock rate takes half a millisecond.
  thread_local int known_device = -1;
  thread_local DeviceRates known;
  int device = 0;
  check(hipGetDevice(&device), "hipGetDevice");
  if (device == known_device) return known;
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, device), "hipGetDeviceProperties");
  known = {2e3 * device_attribute(cudaDevAttrMemoryClockRate) * properties.memoryBusWidth / 8 /
               properties.multiProcessorCount,
           fp32_over_fp64_of(properties.name,
                             device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio))};
  known_device = device;
  return known;
#else
  return {};
#endif
}

inline std::string arch_of(const hipDeviceProp_t& properties) {
#ifdef GEMMLAB_BACKEND_CUDA_
  return "sm_" + std::to_string(properties.major) + std::to_string(properties.minor);
#else
  const std::string full = properties.gcnArchName;  // as in gfx942:sramecc+:xnack-
  return full.substr(0, full.find(':'));
#endif
}

// Such as gfx942 or sm_90. On the cpu backend, the one that it stands in for.
inline std::string device_arch() {
#ifdef GEMMLAB_BACKEND_CUDA_
  // Reading all the properties takes longer than a small product.
  return "sm_" + std::to_string(device_attribute(cudaDevAttrComputeCapabilityMajor)) +
         std::to_string(device_attribute(cudaDevAttrComputeCapabilityMinor));
#else
  int device = 0;
  hipDeviceProp_t properties{};
  check(hipGetDevice(&device), "hipGetDevice");
  check(hipGetDeviceProperties(&properties, device), "hipGetDeviceProperties");
  return arch_of(properties);
#endif
}

// Returns `blocks`. The case is skipped if a row of that many is more than an AMD GPU can launch.
inline unsigned launchable(unsigned blocks, unsigned threads) {
  if (std::uint64_t{blocks} * threads > UINT32_MAX && device_arch().starts_with("gfx"))
    throw Declined("it needs more than 2^32 - 1 threads in one dimension of the grid");
  return blocks;
}

// NVIDIA wants to be asked before a kernel uses more than 48 KiB of dynamic shared memory.
template <class Kernel>
void allow_dynamic_shared(Kernel* kernel, std::size_t bytes) {
  check(hipFuncSetAttribute(reinterpret_cast<const void*>(kernel),
                            hipFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes)),
        "reserving shared memory");
}

// The block's dynamic shared memory. It stands in for `extern __shared__`, which g++ lacks.
template <class T>
__device__ inline T* dynamic_shared() {
#ifdef GEMMLAB_BACKEND_CPU_
  return static_cast<T*>(cpu::dynamic_shared_memory());
#else
  extern __shared__ __attribute__((aligned(16))) unsigned char gemmlab_dynamic_shared[];
  return reinterpret_cast<T*>(gemmlab_dynamic_shared);
#endif
}

}  // namespace gemmlab
