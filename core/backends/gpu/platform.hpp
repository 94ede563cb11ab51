// The few things that differ between ROCm and CUDA. Each backend's folder defines them.
#pragma once

#include <hip/hip_runtime.h>

#include <functional>
#include <gemmlab/module.hpp>
#include <string>

#include "backends/device.hpp"

namespace gemmlab::platform {

// On gfx11, clock64() has only 20 bits. AMD's wall clock has 64, and a constant rate.
__device__ inline long long ticks() {
#if defined(__HIP__) && defined(__HIP_DEVICE_COMPILE__)
  return wall_clock64();
#else
  return clock64();
#endif
}
// The result is at or above the true rate, so that Device::hold never ends too soon.
double ticks_per_second(int device);
unsigned timing_event_flags();

bool shares_host_memory(const hipDeviceProp_t& properties);
// Writing this many bytes leaves nothing older in any cache.
std::size_t eviction_bytes(const hipDeviceProp_t& properties);
void release_kept_lines(hipStream_t stream);
Fields versions();
// Gives no threads for a node that is not a kernel, or that the runtime cannot describe.
KernelUse describe_node(hipGraphNode_t node, const hipDeviceProp_t& properties);
void begin_range(const char* name);
void end_range();
std::function<Sensors()> open_sensors(const char* pci_address);

inline double occupancy(int blocks, int threads, const hipDeviceProp_t& properties) {
  const int waves = (threads + properties.warpSize - 1) / properties.warpSize;
  return 1.0 * blocks * waves * properties.warpSize / properties.maxThreadsPerMultiProcessor;
}

}  // namespace gemmlab::platform
