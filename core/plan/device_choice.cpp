#include "plan/device_choice.hpp"

#include <algorithm>

#include "support/errors.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

constexpr int kMostDevices = 4096;

std::string inventory(const Probe& probe) {
  Strings found;
  for (const BackendTraits& backend : all_backends()) {
    for (const DeviceInfo& device : probe(backend).devices)
      found.push_back(fmt::format("{} ({})", device_label(device), device.name));
  }
  return found.empty() ? "there is no device at all" : "the devices here are " + joined(found);
}

std::string gpu_excuses(const Probe& probe) {
  Strings excuses;
  for (const BackendTraits& backend : all_backends()) {
    if (backend.is_host) continue;
    const BackendStatus& status = probe(backend);
    excuses.push_back(
        backend.name + ": " +
        (status.devices.empty() ? why_no_device(status) : "it finds no GPU with FP64"));
  }
  return joined(excuses, "; ");
}

// Falling back to the CPU would hide a broken GPU setup.
void require_working_backend(const BackendStatus& status, const std::string& backend) {
  if (!status.driver_present || (status.load_error.empty() && status.device_error.empty())) return;
  throw InputError(
      "a GPU driver is present, but the {} backend does not work: {}. Use --device cpu to run "
      "without the GPU",
      backend, why_no_device(status));
}

// Each backend lists its GPUs first.
const BackendTraits* first_gpu_backend(const Probe& probe, bool is_auto) {
  for (const BackendTraits* backend : native_gpu_backends()) {
    if (!probe(*backend).devices.empty()) return backend;
  }
  // This check comes before the other backends are tried. One of them might reach the same GPU with
  // far fewer kernels, and so hide the fault.
  for (const BackendTraits* backend : native_gpu_backends()) {
    if (is_auto) require_working_backend(probe(*backend), backend->name);
  }
  for (const BackendTraits& backend : all_backends()) {
    if (backend.is_native_gpu() || backend.is_host) continue;
    // Many laptops have a GPU without FP64, on which the default cases could not run.
    const std::vector<DeviceInfo>& found = probe(backend).devices;
    if (!found.empty() && found[0].is_gpu && (found[0].has_fp64 || !is_auto)) return &backend;
  }
  return nullptr;
}

// The backend that all of the files are for, if there is just one.
const BackendTraits* only_backend_of(const std::vector<KernelFile>& files) {
  const auto is_as_first = [&](const KernelFile& file) {
    return file.backends == files[0].backends;
  };
  const bool has_one =
      !files.empty() && files[0].backends.size() == 1 && std::ranges::all_of(files, is_as_first);
  return has_one ? find_backend(files[0].backends[0]) : nullptr;
}

}  // namespace

DeviceRequest request_for(Item device, const std::vector<KernelFile>& files,
                          bool gpu_for_each_task) {
  const BackendTraits* own = only_backend_of(files);
  if (lowercase(device.text) == "auto" && own != nullptr && !own->is_native_gpu())
    device = {own->name, files[0].typed};
  return {device, environment("DEVICE"),
          !environment("SLURM_JOB_ID").empty() || !environment("SLURM_JOBID").empty(),
          gpu_for_each_task ? std::atoi(environment("SLURM_LOCALID").c_str()) : 0};
}

Strings kinds_of_device() {
  Strings kinds{"auto", "gpu"};
  std::ranges::move(backend_names(), std::back_inserter(kinds));
  return kinds;
}

std::string kind_of_device(const Item& device) {
  return split(lowercase(device.text), ':').front();
}

std::string device_label(const DeviceInfo& device) {
  return device.backend == host_backend().name ? device.backend
                                               : fmt::format("{}:{}", device.backend, device.index);
}

std::string why_no_device(const BackendStatus& status) {
  const std::string found = !status.load_error.empty()     ? status.load_error
                            : !status.device_error.empty() ? status.device_error
                                                           : "it finds no device";
  return status.obstacle.empty() ? found : found + "; " + status.obstacle;
}

ChosenDevice choose_device(const DeviceRequest& request, const Probe& probe) {
  const std::string text = lowercase(request.device.text);
  const std::size_t colon = text.find(':');
  std::string where = request.device.where.empty() ? "device" : request.device.where;
  const Strings kinds = kinds_of_device();
  const std::string kind = kind_of_device(request.device);
  if (!contains(kinds, kind))
    throw InputError("{}: unknown device {}{}; {}", where, shown(text), suggestion(kind, kinds),
                     inventory(probe));

  ChosenDevice chosen{find_backend(kind)};
  if (colon != std::string::npos) {
    chosen.index = static_cast<int>(
        parse_integer({text.substr(colon + 1), where}, "a device's number", 0, kMostDevices));
  } else if (!request.index_variable.empty() && chosen.backend != &host_backend()) {
    where = "DEVICE in the environment";
    chosen.index = static_cast<int>(
        parse_integer({request.index_variable, where}, "a device's number", 0, kMostDevices));
  }

  if (kind == "auto" || kind == "gpu") {
    const BackendTraits* gpu = first_gpu_backend(probe, kind == "auto");
    if (gpu == nullptr && kind == "gpu")
      throw InputError("{}: there is no GPU ({}); {}", where, gpu_excuses(probe), inventory(probe));
    if (gpu == nullptr && request.in_slurm_job) {
      throw InputError(
          "this Slurm job has no usable GPU ({}). Ask for one, as with --gpus=1, or use --device "
          "cpu",
          gpu_excuses(probe));
    }
    chosen = {gpu != nullptr ? gpu : &host_backend(), chosen.index, gpu == nullptr};
  }
  const BackendStatus& status = probe(*chosen.backend);
  if (colon == std::string::npos && request.index_variable.empty() && !status.devices.empty()) {
    const auto gpus = std::ranges::count_if(status.devices, &DeviceInfo::is_gpu);
    chosen.index = request.local_task % std::max(1, static_cast<int>(gpus));
  }
  if (static_cast<std::size_t>(chosen.index) >= status.devices.size()) {
    throw InputError("{}: there is no device {}:{}{}; {}", where, chosen.backend->name,
                     chosen.index, status.devices.empty() ? " (" + why_no_device(status) + ")" : "",
                     inventory(probe));
  }
  return chosen;
}

}  // namespace gemmlab
