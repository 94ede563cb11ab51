// NVIDIA's management library. It comes with the driver, so it is loaded at run time.
#pragma once

#include <functional>
#include <string>

#include "model/sensors.hpp"

namespace gemmlab::nvml {

// Why the library cannot be used, or nothing.
std::string absence();
// Empty if the library cannot tell.
std::string driver_release();
// The function reads nothing if the library does not know that card.
std::function<Sensors()> open_sensors(const char* pci_address);

}  // namespace gemmlab::nvml
