#include "backends/gpu/platform.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "backends/hip/hwmon.hpp"

namespace gemmlab::platform {

std::string arch_of(const hipDeviceProp_t& properties) {
  const std::string full = properties.gcnArchName;  // as in gfx942:sramecc+:xnack-
  return full.substr(0, full.find(':'));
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
