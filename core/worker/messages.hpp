// What passes between the runner and its worker, one JSON object a line. wire.hpp has the format.
#pragma once

#include "model/case.hpp"
#include "model/device_info.hpp"

namespace gemmlab {

struct BackendStatus {
  std::string name;
  bool driver_present = false;
  std::string load_error, device_error;
  std::string obstacle;  // what keeps this process from the cards, if the driver is present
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
  std::string module, variant;  // by its name in the module
  ParamValues params;           // with its bindings
  Limits added_limits = {};
  std::string name = {}, shown_params = {};

  static Entry of(const Setup& setup) {
    const Kernel& kernel = *setup.kernel;
    ParamValues params = kernel.with_defaults(setup.params);
    params.insert(kernel.invocation.bindings.begin(), kernel.invocation.bindings.end());
    return {setup.module.path,
            kernel.entry.empty() ? kernel.name : kernel.entry,
            params,
            setup.added_limits(),
            kernel.name,
            describe(setup.params)};
  }
};

}  // namespace gemmlab
