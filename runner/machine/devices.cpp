// `runner devices`: what --device can name.
#include <spdlog/spdlog.h>

#include "listing.hpp"
#include "plan/device_choice.hpp"
#include "worker/worker.hpp"

namespace runner {

using namespace gemmlab;

namespace {

std::vector<Json> find_devices() {
  Worker worker(installation());
  std::vector<Json> rows;
  for (const BackendTraits& backend : all_backends()) {
    const BackendStatus& status = worker.probe(backend);
    if (status.devices.empty())
      spdlog::info("no {} device: {}", backend.name, why_no_device(status));
    for (const DeviceInfo& device : status.devices) {
      rows.push_back(
          {{"device", device_label(device)},
           {"name", device.name},
           {"arch", device.arch},
           {"units", device.multiprocessors},
           {"memory_gib", std::round(static_cast<double>(device.memory_bytes) / 0x1p30 * 10) / 10},
           {"emulated", device.emulated},
           {"gpu", device.is_gpu}});
    }
  }
  return rows;
}

}  // namespace

Command devices_command() { return listing_command("devices", "List the devices", find_devices); }

}  // namespace runner
