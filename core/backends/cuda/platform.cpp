#include "backends/gpu/platform.hpp"

#include <cuda.h>
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

#include "backends/cuda/nvml.hpp"
#include "backends/gpu/optional_library.hpp"

namespace gemmlab::platform {
namespace {

// This library comes with the driver, not the toolkit. Its functions return 0 for success.
template <class... Arguments>
bool driver(const char* function, Arguments... arguments) {
  static const OptionalLibrary library({"libcuda.so.1"});
  return library.call(function, arguments...) == 0;
}

std::string dotted(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace

double ticks_per_second(int /*device*/) { return 2.5e9; }

unsigned timing_event_flags() { return cudaEventDefault; }

bool shares_host_memory(const hipDeviceProp_t& properties) { return properties.integrated != 0; }

std::size_t eviction_bytes(const hipDeviceProp_t& properties) {
  // Twice the size, because replacement is not strictly oldest first.
  return 2 * static_cast<std::size_t>(properties.l2CacheSize);
}

void release_kept_lines(hipStream_t stream) {
  // The stream's access policy window is cleared too, or loading the inputs would make their lines
  // persist again.
  const cudaStreamAttrValue no_window{};
  static_cast<void>(
      cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &no_window));
  static_cast<void>(cudaCtxResetPersistingL2Cache());
  static_cast<void>(hipGetLastError());  // a card without the feature refuses both
}

Fields versions() {
  Fields fields;
  int version = 0;
  if (hipRuntimeGetVersion(&version) == hipSuccess)
    fields.emplace_back("runtime", "CUDA " + dotted(version));
  if (const std::string release = nvml::driver_release(); !release.empty()) {
    fields.emplace_back("driver", release);
  } else if (hipDriverGetVersion(&version) == hipSuccess && version != 0) {
    fields.emplace_back("driver", "for CUDA " + dotted(version));
  }
  if (const std::string absence = nvml::absence(); !absence.empty())
    fields.emplace_back("NVML", "for clock and energy: " + absence);
  return fields;
}

// This asks the driver, because the runtime does not know cuBLAS's kernels.
KernelUse describe_node(hipGraphNode_t node, const hipDeviceProp_t& properties) {
  CUDA_KERNEL_NODE_PARAMS launch{};
  if (!driver("cuGraphKernelNodeGetParams_v2", node, &launch)) return {};
  if (launch.func == nullptr && !driver("cuKernelGetFunction", &launch.func, launch.kern))
    return {};
  const auto attribute = [&](CUfunction_attribute wanted) {
    int value = 0;
    return driver("cuFuncGetAttribute", &value, wanted, launch.func) ? value : 0;
  };
  const auto threads = static_cast<int>(launch.blockDimX * launch.blockDimY * launch.blockDimZ);
  const auto dynamic = static_cast<int>(launch.sharedMemBytes);
  int blocks = 0;
  const char* symbol = "";
  driver("cuOccupancyMaxActiveBlocksPerMultiprocessor", &blocks, launch.func, threads,
         std::size_t{launch.sharedMemBytes});
  driver("cuFuncGetName", &symbol, launch.func);
  return {symbol,
          threads,
          dynamic,
          attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
          attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + dynamic,
          attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
          occupancy(blocks, threads, properties)};
}

#ifdef NVTX_VERSION
void begin_range(const char* name) { nvtxRangePushA(name); }
void end_range() { nvtxRangePop(); }
#else
void begin_range(const char* /*name*/) {}
void end_range() {}
#endif

std::function<Sensors()> open_sensors(const char* pci_address) {
  return nvml::open_sensors(pci_address);
}

}  // namespace gemmlab::platform
