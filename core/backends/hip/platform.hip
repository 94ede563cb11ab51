#include "backends/gpu/platform.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "backends/gpu/optional_library.hpp"
#include "backends/hip/hwmon.hpp"

namespace gemmlab::platform {

namespace {

const OptionalLibrary& roctx() {
  static const OptionalLibrary library(
      {"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so.0", "libroctx64.so.4"});
  return library;
}

// A kernel of our own, or of the user's, which the runtime knows by its host function.
KernelUse describe_compiled(const hipKernelNodeParams& launch, KernelUse use, int& blocks) {
  hipFuncAttributes attributes{};
  if (hipFuncGetAttributes(&attributes, launch.func) != hipSuccess ||
      hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, launch.func, use.block_threads,
                                                   launch.sharedMemBytes) != hipSuccess)
    return {};
  const char* symbol = hipKernelNameRefByPtr(launch.func, nullptr);
  use.symbol = symbol != nullptr ? symbol : "";
  use.registers = attributes.numRegs;
  use.shared_bytes += static_cast<int>(attributes.sharedSizeBytes);
  use.spill_bytes = static_cast<int>(attributes.localSizeBytes);
  return use;
}

// A kernel that a library has loaded from a file, as rocBLAS does. Its node holds a hipFunction_t.
KernelUse describe_loaded(const hipKernelNodeParams& launch, KernelUse use, int& blocks) {
  auto* function = static_cast<hipFunction_t>(launch.func);
  int fixed_bytes = 0;
  if (hipFuncGetAttribute(&use.registers, HIP_FUNC_ATTRIBUTE_NUM_REGS, function) != hipSuccess ||
      hipFuncGetAttribute(&fixed_bytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function) !=
          hipSuccess ||
      hipFuncGetAttribute(&use.spill_bytes, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function) !=
          hipSuccess ||
      hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, use.block_threads,
                                                         launch.sharedMemBytes) != hipSuccess)
    return {};
  use.symbol = hipKernelNameRef(function);
  use.shared_bytes += fixed_bytes;
  return use;
}

// A host function lies in a loaded file, and a hipFunction_t on the heap.
bool is_host_function(const void* function) {
  Dl_info place{};
  return dladdr(function, &place) != 0;
}

}  // namespace

void begin_range(const char* name) { roctx().call("roctxRangePushA", name); }
void end_range() { roctx().call("roctxRangePop"); }

KernelUse describe_node(hipGraphNode_t node, const hipDeviceProp_t& properties) {
  hipGraphNodeType type = hipGraphNodeTypeEmpty;
  hipKernelNodeParams launch{};
  if (hipGraphNodeGetType(node, &type) != hipSuccess || type != hipGraphNodeTypeKernel ||
      hipGraphKernelNodeGetParams(node, &launch) != hipSuccess)
    return {};
  const auto threads = static_cast<int>(launch.blockDim.x * launch.blockDim.y * launch.blockDim.z);
  const auto dynamic = static_cast<int>(launch.sharedMemBytes);
  const auto describe = is_host_function(launch.func) ? describe_compiled : describe_loaded;
  int blocks = 0;
  KernelUse use = describe(launch, {"", threads, dynamic, 0, dynamic}, blocks);
  use.occupancy = occupancy(blocks, threads, properties);
  return use;
}

// The HIP of Debian 12 lacks this attribute, and the event flag in the next function.
double ticks_per_second([[maybe_unused]] int device) {
  constexpr int kUsualKilohertz = 100'000;
  int kilohertz = 0;
#if HIP_VERSION_MAJOR >= 6
  if (hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeWallClockRate, device) != hipSuccess)
    static_cast<void>(hipGetLastError());
#endif
  return 1e3 * (kilohertz > 0 ? kilohertz : kUsualKilohertz);
}

// A default event writes the caches back, inside the timed span.
unsigned timing_event_flags() {
#ifdef hipEventDisableSystemFence
  return hipEventDisableSystemFence;
#else
  return hipEventDefault;
#endif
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

std::function<Sensors()> open_sensors(const char* pci_address) {
  return [folder = hwmon_folder(pci_address)] { return read_hwmon(folder); };
}

}  // namespace gemmlab::platform
