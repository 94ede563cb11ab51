// The few things that differ between ROCm and CUDA. Each backend's folder defines them.
#pragma once

#include <hip/hip_runtime.h>

#include <functional>
#include <gemmlab/module.hpp>
#include <string>

namespace gemmlab::platform {

std::string arch_of(const hipDeviceProp_t& properties);
bool shares_host_memory(const hipDeviceProp_t& properties);
// Writing this many bytes leaves nothing older in any cache.
std::size_t eviction_bytes(const hipDeviceProp_t& properties);
Fields versions();
// Returns a function that reads clock, power and throttling. It gives no fields if it cannot.
std::function<Fields()> open_telemetry(int device);

}  // namespace gemmlab::platform
