#include "plan/device_choice.hpp"

#include <algorithm>
#include <optional>

#include "plan/values.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

constexpr int kMostDevices = 4096;

std::string inventory(const Probe& probe) {
  Strings found;
  for (const std::string& backend : backend_names()) {
    for (const DeviceInfo& device : probe(backend).devices)
      found.push_back(fmt::format("{} ({})", device_label(device), device.name));
  }
  return found.empty() ? "there is no device at all" : "the devices here are " + joined(found);
}

std::string gpu_excuses(const Probe& probe) {
  Strings excuses;
  for (const std::string& backend : backend_names()) {
    if (backend == "cpu") continue;
    const BackendStatus& status = probe(backend);
    excuses.push_back(
        backend + ": " +
        (status.devices.empty() ? why_no_device(status) : "it finds no GPU with FP64"));
  }
  return joined(excuses, "; ");
}

// A broken GPU job must not look like a good one.
void require_working_backend(const BackendStatus& status, const std::string& backend) {
  if (!status.driver_present || (status.load_error.empty() && status.device_error.empty())) return;
  throw InputError(
      "a GPU driver is present, but the {} backend does not work: {}. Use --device cpu to run "
      "without the GPU",
      backend, why_no_device(status));
}

// Each backend lists its GPUs first.
std::optional<std::string> first_gpu_backend(const Probe& probe, bool is_auto) {
  for (const char* backend : {"hip", "cuda"}) {
    if (!probe(backend).devices.empty()) return backend;
  }
  // Before OpenCL, which might reach the same GPU with far fewer kernels, and so hide the fault.
  for (const char* backend : {"hip", "cuda"}) {
    if (is_auto) require_working_backend(probe(backend), backend);
  }
  // Many laptops have one without FP64, on which the default cases could not run.
  const std::vector<DeviceInfo>& others = probe("opencl").devices;
  if (!others.empty() && others[0].is_gpu && (others[0].has_fp64 || !is_auto)) return "opencl";
  return std::nullopt;
}

}  // namespace

const Strings& backend_names() {
  static const Strings names{"hip", "cuda", "opencl", "cpu"};
  return names;
}

std::string device_label(const DeviceInfo& device) {
  return device.backend == "cpu" ? "cpu" : fmt::format("{}:{}", device.backend, device.index);
}

std::string why_no_device(const BackendStatus& status) {
  if (!status.load_error.empty()) return status.load_error;
  return status.device_error.empty() ? "it finds no device" : status.device_error;
}

ChosenDevice choose_device(const DeviceRequest& request, const Probe& probe) {
  const std::string text = lowercase(request.device.text);
  const std::size_t colon = text.find(':');
  std::string where = request.device.where.empty() ? "device" : request.device.where;
  Strings kinds{"auto", "gpu"};
  kinds.insert(kinds.end(), backend_names().begin(), backend_names().end());
  const std::string kind = text.substr(0, colon);
  if (!contains(kinds, kind))
    throw InputError("{}: unknown device {}{}; {}", where, shown(text), suggestion(kind, kinds),
                     inventory(probe));

  ChosenDevice chosen{kind};
  if (colon != std::string::npos) {
    chosen.index = static_cast<int>(
        parse_integer({text.substr(colon + 1), where}, "a device's number", 0, kMostDevices));
  } else if (!request.index_variable.empty() && kind != "cpu") {
    where = "DEVICE in the environment";
    chosen.index = static_cast<int>(
        parse_integer({request.index_variable, where}, "a device's number", 0, kMostDevices));
  }

  if (kind == "auto" || kind == "gpu") {
    const std::optional<std::string> gpu = first_gpu_backend(probe, kind == "auto");
    if (!gpu && kind == "gpu")
      throw InputError("{}: there is no GPU ({}); {}", where, gpu_excuses(probe), inventory(probe));
    if (!gpu && request.in_slurm_job) {
      throw InputError(
          "this Slurm job has no usable GPU ({}). Ask for one, as with --gpus=1, or use --device "
          "cpu",
          gpu_excuses(probe));
    }
    chosen = {gpu.value_or("cpu"), chosen.index, !gpu};
  }
  const BackendStatus& status = probe(chosen.backend);
  if (colon == std::string::npos && request.index_variable.empty() && !status.devices.empty()) {
    const auto gpus = std::ranges::count_if(status.devices, &DeviceInfo::is_gpu);
    chosen.index = request.local_task % std::max(1, static_cast<int>(gpus));
  }
  if (static_cast<std::size_t>(chosen.index) >= status.devices.size()) {
    throw InputError("{}: there is no device {}:{}{}; {}", where, chosen.backend, chosen.index,
                     status.devices.empty() ? " (" + why_no_device(status) + ")" : "",
                     inventory(probe));
  }
  return chosen;
}

}  // namespace gemmlab
