#include "backends/gpu/platform.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "backends/gpu/optional_library.hpp"
#include "backends/hip/hwmon.hpp"

namespace gemmlab::platform {

namespace {

const OptionalLibrary& roctx() {
  static const OptionalLibrary library(
      {"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so.0", "libroctx64.so.4"});
  return library;
}

}  // namespace

void begin_range(const char* name) { roctx().call("roctxRangePushA", name); }
void end_range() { roctx().call("roctxRangePop"); }

KernelUse describe_node(hipGraphNode_t node, const hipDeviceProp_t& properties) {
  hipGraphNodeType type{};
  hipKernelNodeParams launch{};
  hipFuncAttributes attributes{};
  if (hipGraphNodeGetType(node, &type) != hipSuccess || type != hipGraphNodeTypeKernel ||
      hipGraphKernelNodeGetParams(node, &launch) != hipSuccess ||
      hipFuncGetAttributes(&attributes, launch.func) != hipSuccess) {
    return {};
  }
  const auto threads = static_cast<int>(launch.blockDim.x * launch.blockDim.y * launch.blockDim.z);
  const auto dynamic = static_cast<int>(launch.sharedMemBytes);
  int blocks = 0;
  if (hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, launch.func, threads, dynamic) !=
      hipSuccess)
    return {};
  const char* symbol = hipKernelNameRefByPtr(launch.func, nullptr);
  return {symbol != nullptr ? symbol : "",
          threads,
          dynamic,
          attributes.numRegs,
          static_cast<int>(attributes.sharedSizeBytes) + dynamic,
          static_cast<int>(attributes.localSizeBytes),
          occupancy(blocks, threads, properties)};
}

bool shares_host_memory(const hipDeviceProp_t& properties) {
  // Not every ROCm release sets `integrated` for the MI300A.
  return properties.integrated != 0 ||
         std::string(properties.name).find("MI300A") != std::string::npos;
}

std::size_t eviction_bytes(const hipDeviceProp_t& properties) {
  // HIP reports one die's L2 and omits MI300's 256 MiB Infinity Cache: this is twice that cache.
  constexpr std::size_t kPastLastLevel = std::size_t{512} << 20;
  return std::max(kPastLastLevel, 2 * static_cast<std::size_t>(properties.l2CacheSize));
}

// HIP has no persisting lines.
void release_kept_lines(hipStream_t /*stream*/) {}

Fields versions() {
  Fields fields;
  fields.emplace_back("runtime", "HIP " + std::to_string(HIP_VERSION_MAJOR) + "." +
                                     std::to_string(HIP_VERSION_MINOR));
  int version = 0;
  if (hipDriverGetVersion(&version) == hipSuccess)
    fields.emplace_back("driver", std::to_string(version));
  static_cast<void>(hipGetLastError());
  return fields;
}

std::function<Fields()> open_telemetry(int device) {
  std::array<char, 32> bus{};
  if (hipDeviceGetPCIBusId(bus.data(), bus.size(), device) != hipSuccess) {
    static_cast<void>(hipGetLastError());
    return [] { return Fields{}; };
  }
  for (char& letter : bus) letter = static_cast<char>(std::tolower(letter));
  const std::string folder = std::string("/sys/bus/pci/devices/") + bus.data() + "/hwmon";
  return [folder] { return read_hwmon(folder); };
}

}  // namespace gemmlab::platform
