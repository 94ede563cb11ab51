// Clock and power from the amdgpu driver's sensor files. ROCm's management library reads the
// same files, but its structures change between releases.
#pragma once

#include <cctype>
#include <filesystem>
#include <fstream>

#include "model/sensors.hpp"

namespace gemmlab {

// Each partition of an MI300 reports a PCI function of its own, which does not exist. The sensors
// are the whole card's, under function 0.
inline std::filesystem::path hwmon_folder(std::string pci_address) {
  for (char& letter : pci_address) letter = static_cast<char>(std::tolower(letter));
  return "/sys/bus/pci/devices/" + pci_address.substr(0, pci_address.find('.')) + ".0/hwmon";
}

// The driver has no file for the energy counter.
inline Sensors read_hwmon(const std::filesystem::path& folder) {
  std::error_code missing;
  const std::filesystem::directory_iterator sensors(folder, missing);
  if (sensors == std::filesystem::directory_iterator()) return {};
  const auto millions_in = [&](const char* name) {
    double value = 0;
    return std::ifstream(sensors->path() / name) >> value ? Measured(value / 1e6) : Measured();
  };
  const Measured power = millions_in("power1_input");
  return {millions_in("freq1_input"), power.is_known() ? power : millions_in("power1_average")};
}

}  // namespace gemmlab
