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

// Adds what the environment says to `device`. If that is auto and all files are for one backend
// that auto would not prefer, such as cpu or opencl, the request is for that backend.
// `gpu_for_each_task` gives each of srun's tasks on a node its own GPU.
DeviceRequest request_for(Item device, const std::vector<KernelFile>& files,
                          bool gpu_for_each_task);

// "auto", "gpu", and the name of each backend.
Strings kinds_of_device();
// The part before the colon, in lower case.
std::string kind_of_device(const Item& device);

// Throws InputError, with a list of the devices, if the request cannot be met.
ChosenDevice choose_device(const DeviceRequest& request, const Probe& probe);

// "cuda:0", or "cpu".
std::string device_label(const DeviceInfo& device);
// Why a backend has no device to offer.
std::string why_no_device(const BackendStatus& status);

}  // namespace gemmlab
