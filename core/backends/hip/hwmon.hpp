// Clock and power from the amdgpu driver's sensor files. ROCm's management library reads the
// same files, but its structures change between releases.
#pragma once

#include <filesystem>
#include <fstream>
#include <gemmlab/module.hpp>

namespace gemmlab {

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
