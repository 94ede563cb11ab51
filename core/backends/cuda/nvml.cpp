#include "backends/cuda/nvml.hpp"

// The toolkit that pip installs lacks this header.
#if __has_include(<nvml.h>)
#include <nvml.h>

#include <array>

#include "backends/gpu/optional_library.hpp"

// CUDA 13 has new names for the causes of throttling, which older drivers lack.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
// Whether the call succeeds.
#define GEMMLAB_NVML(function, ...) \
  (library().call<decltype(function)>(#function __VA_OPT__(, ) __VA_ARGS__) == NVML_SUCCESS)

namespace gemmlab::nvml {
namespace {

const OptionalLibrary& library() {
  static const OptionalLibrary loaded({"libnvidia-ml.so.1"});
  return loaded;
}

bool is_ready() {
  static const bool ready = GEMMLAB_NVML(nvmlInit_v2);
  return ready;
}

std::string throttle_causes(unsigned long long reasons) {
  constexpr std::array<std::pair<unsigned long long, const char*>, 4> kCauses{
      {{nvmlClocksThrottleReasonSwPowerCap, "power cap"},
       {nvmlClocksThrottleReasonHwSlowdown, "hardware slowdown"},
       {nvmlClocksThrottleReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown,
        "temperature"},
       {nvmlClocksThrottleReasonHwPowerBrakeSlowdown, "power brake"}}};
  std::string text;
  for (const auto& [bits, name] : kCauses) {
    if ((reasons & bits) != 0) text += (text.empty() ? "" : ", ") + std::string(name);
  }
  return text.empty() ? "none" : text;
}

Sensors read_sensors(nvmlDevice_t card) {
  Sensors sensors;
  unsigned value = 0;
  unsigned long long wide = 0;
  if (GEMMLAB_NVML(nvmlDeviceGetClockInfo, card, NVML_CLOCK_SM, &value)) sensors.clock_mhz = value;
  if (GEMMLAB_NVML(nvmlDeviceGetPowerUsage, card, &value)) sensors.power_w = value / 1e3;
  if (GEMMLAB_NVML(nvmlDeviceGetCurrentClocksThrottleReasons, card, &wide))
    sensors.throttling = throttle_causes(wide);
  if (GEMMLAB_NVML(nvmlDeviceGetTotalEnergyConsumption, card, &wide))
    sensors.joules = static_cast<double>(wide) / 1e3;
  return sensors;
}

}  // namespace

std::string absence() {
  return is_ready() ? "" : "libnvidia-ml.so.1, which comes with the driver, cannot be used";
}

std::string driver_release() {
  std::array<char, NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE> release{};
  return is_ready() && GEMMLAB_NVML(nvmlSystemGetDriverVersion, release.data(), release.size())
             ? release.data()
             : "";
}

std::function<Sensors()> open_sensors(const char* pci_address) {
  nvmlDevice_t card = nullptr;
  if (!is_ready() || !GEMMLAB_NVML(nvmlDeviceGetHandleByPciBusId_v2, pci_address, &card))
    return [] { return Sensors(); };
  return [card] { return read_sensors(card); };
}

}  // namespace gemmlab::nvml

#else

namespace gemmlab::nvml {

std::string absence() {
  return "this build had no nvml.h; install the CUDA package cuda-nvml-dev, and build again";
}
std::string driver_release() { return {}; }
std::function<Sensors()> open_sensors(const char* /*pci_address*/) {
  return [] { return Sensors(); };
}

}  // namespace gemmlab::nvml

#endif
