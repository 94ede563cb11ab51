// Turns the `device` key into one device.
#pragma once

#include <functional>

#include "plan/layer.hpp"
#include "worker/messages.hpp"

namespace gemmlab {

// In the order that `auto` tries them.
const Strings& backend_names();

struct DeviceRequest {
  Item device;                 // `where` is empty when no flag or key set it
  std::string index_variable;  // DEVICE in the environment
  bool in_slurm_job = false;
  int local_task = 0;  // picks among the visible GPUs when nothing else does
};

struct ChosenDevice {
  std::string backend;
  int index = 0;
  bool fell_back = false;  // `auto` found no GPU
};

using Probe = std::function<const BackendStatus&(const std::string& backend)>;

// Throws InputError, listing the devices that are there, when it cannot be met.
ChosenDevice choose_device(const DeviceRequest& request, const Probe& probe);

// "cuda:0", or "cpu".
std::string device_label(const DeviceInfo& device);
// Why a backend has no device to offer.
std::string why_no_device(const BackendStatus& status);

}  // namespace gemmlab
