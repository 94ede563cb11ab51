// Clock and power from the amdgpu driver's sensor files. ROCm's management library reads the
// same files, but its structures change between releases.
#pragma once

#include <cctype>
#include <filesystem>
#include <fstream>
#include <gemmlab/module.hpp>

namespace gemmlab {

// Each partition of an MI300 reports a PCI function of its own, which does not exist. The sensors
// are the whole card's, under function 0.
inline std::filesystem::path hwmon_folder(std::string pci_address) {
  for (char& letter : pci_address) letter = static_cast<char>(std::tolower(letter));
  return "/sys/bus/pci/devices/" + pci_address.substr(0, pci_address.find('.')) + ".0/hwmon";
}

inline Fields read_hwmon(const std::filesystem::path& folder) {
  Fields fields;
  std::error_code missing;
  const std::filesystem::directory_iterator sensors(folder, missing);
  if (sensors == std::filesystem::directory_iterator()) return fields;
  const auto read = [&](const char* name, std::int64_t& value) {
    return static_cast<bool>(std::ifstream(sensors->path() / name) >> value);
  };
  std::int64_t value = 0;
  if (read("freq1_input", value)) fields.emplace_back("clock_mhz", value / 1'000'000);
  if (read("power1_input", value) || read("power1_average", value)) {
    fields.emplace_back("power_w", static_cast<double>(value) / 1e6);
  }
  return fields;
}

}  // namespace gemmlab
