#include "backends/gpu/platform.hpp"

#include <cuda.h>
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

#include <array>

#include "backends/gpu/optional_library.hpp"

namespace gemmlab::platform {
namespace {

// These two libraries come with the driver, not the toolkit. Their functions return 0 for success.
template <class... Arguments>
bool nvml(const char* function, Arguments... arguments) {
  static const OptionalLibrary library({"libnvidia-ml.so.1"});
  return library.call(function, arguments...) == 0;
}

template <class... Arguments>
bool driver(const char* function, Arguments... arguments) {
  static const OptionalLibrary library({"libcuda.so.1"});
  return library.call(function, arguments...) == 0;
}

bool nvml_ready() {
  static const bool ready = nvml("nvmlInit_v2");
  return ready;
}

std::string throttle_causes(unsigned long long reasons) {
  constexpr std::array<std::pair<unsigned long long, const char*>, 4> kCauses{
      {{0x04, "power cap"},
       {0x08, "hardware slowdown"},
       {0x60, "temperature"},
       {0x80, "power brake"}}};
  std::string text;
  for (const auto& [bits, name] : kCauses) {
    if ((reasons & bits) != 0) text += (text.empty() ? "" : ", ") + std::string(name);
  }
  return text.empty() ? "none" : text;
}

Fields read_telemetry(void* card) {
  constexpr int kSmClock = 1;
  Fields fields;
  unsigned value = 0;
  unsigned long long reasons = 0;
  if (nvml("nvmlDeviceGetClockInfo", card, kSmClock, &value))
    fields.emplace_back("clock_mhz", std::int64_t{value});
  if (nvml("nvmlDeviceGetPowerUsage", card, &value)) fields.emplace_back("power_w", value / 1e3);
  if (nvml("nvmlDeviceGetCurrentClocksThrottleReasons", card, &reasons)) {
    fields.emplace_back("throttling", throttle_causes(reasons));
  }
  return fields;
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
  std::array<char, 96> release{};
  if (nvml_ready() &&
      nvml("nvmlSystemGetDriverVersion", release.data(), unsigned{release.size()})) {
    fields.emplace_back("driver", release.data());
  } else if (hipDriverGetVersion(&version) == hipSuccess && version != 0) {
    fields.emplace_back("driver", "for CUDA " + dotted(version));
  }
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

std::function<Fields()> open_telemetry(int device) {
  // The card is found by its bus address, because NVML numbers the cards without regard to
  // CUDA_VISIBLE_DEVICES.
  std::array<char, 32> bus{};
  void* card = nullptr;
  if (cudaDeviceGetPCIBusId(bus.data(), bus.size(), device) != hipSuccess || !nvml_ready() ||
      !nvml("nvmlDeviceGetHandleByPciBusId_v2", bus.data(), &card)) {
    static_cast<void>(hipGetLastError());
    return [] { return Fields{}; };
  }
  return [card] { return read_telemetry(card); };
}

}  // namespace gemmlab::platform
