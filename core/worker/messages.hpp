// What passes between the runner and its worker, one JSON object a line. wire.hpp has the format.
#pragma once

#include "model/device_info.hpp"
#include "model/kernel.hpp"

namespace gemmlab {

struct BackendStatus {
  std::string name;
  bool driver_present = false;
  std::string load_error, device_error;
  std::vector<DeviceInfo> devices;
  std::vector<Kernel> kernels;  // those that were built with it
  Versions versions;
};

struct DeviceChoice {
  std::string backend;
  int index = 0;
  std::string arch;
};

// A setup, as much of it as a worker needs.
struct Entry {
  std::string module, variant;
  ParamValues params;
};

}  // namespace gemmlab
