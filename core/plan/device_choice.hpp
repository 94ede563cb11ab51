// Turns the `device` key into one device.
#pragma once

#include <functional>

#include "backends/traits.hpp"
#include "catalogue/kernel_file.hpp"
#include "plan/layer.hpp"
#include "worker/messages.hpp"

namespace gemmlab {

struct DeviceRequest {
  Item device;                 // `where` is empty when no flag or key set it
  std::string index_variable;  // DEVICE in the environment
  bool in_slurm_job = false;
  int local_task = 0;  // picks among the visible GPUs when nothing else does
};

struct ChosenDevice {
  const BackendTraits* backend = nullptr;
  int index = 0;
  bool fell_back = false;  // `auto` found no GPU
};

using Probe = std::function<const BackendStatus&(const BackendTraits&)>;

// With what the environment adds. Where `device` is auto, files that are all for one backend which
// it would pass by, such as host code or OpenCL C, choose that one. `gpu_for_each_task` is for
// srun's tasks on one node.
DeviceRequest request_for(Item device, const std::vector<KernelFile>& files,
                          bool gpu_for_each_task);

// The part before the colon, in lower case: "auto", "gpu", or the name of a backend.
std::string kind_of_device(const Item& device);

// Throws InputError, listing the devices that are there, when it cannot be met.
ChosenDevice choose_device(const DeviceRequest& request, const Probe& probe);

// "cuda:0", or "cpu".
std::string device_label(const DeviceInfo& device);
// Why a backend has no device to offer.
std::string why_no_device(const BackendStatus& status);

}  // namespace gemmlab
