#include "backends/gpu/platform.hpp"

#include <dlfcn.h>

#include <array>

namespace gemmlab::platform {
namespace {

// NVML comes with the driver, not the toolkit, so it is loaded by name.
template <class... Arguments>
bool nvml(const char* function, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  void* symbol = library != nullptr ? dlsym(library, function) : nullptr;
  return symbol != nullptr && reinterpret_cast<int (*)(Arguments...)>(symbol)(arguments...) == 0;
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

std::string arch_of(const hipDeviceProp_t& properties) {
  return "sm_" + std::to_string(properties.major) + std::to_string(properties.minor);
}

bool shares_host_memory(const hipDeviceProp_t& properties) { return properties.integrated != 0; }

std::size_t eviction_bytes(const hipDeviceProp_t& properties) {
  // Twice the size, because replacement is not strictly oldest first.
  return 2 * static_cast<std::size_t>(properties.l2CacheSize);
}

Fields versions() {
  Fields fields;
  int version = 0;
  if (hipRuntimeGetVersion(&version) == hipSuccess)
    fields.emplace_back("runtime", "CUDA " + dotted(version));
  std::array<char, 96> driver{};
  if (nvml_ready() && nvml("nvmlSystemGetDriverVersion", driver.data(), unsigned{driver.size()})) {
    fields.emplace_back("driver", driver.data());
  } else if (hipDriverGetVersion(&version) == hipSuccess && version != 0) {
    fields.emplace_back("driver", "for CUDA " + dotted(version));
  }
  return fields;
}

std::function<Fields()> open_telemetry(int device) {
  // By bus address: NVML numbers the cards without regard to CUDA_VISIBLE_DEVICES.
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
