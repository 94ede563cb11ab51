#include "backends/traits.hpp"

namespace gemmlab {
namespace {

using Words = std::vector<std::string>;

Words amd_device_code(const std::string& arch) {
  return {"--offload-arch=" + arch, "--cuda-device-only", "--no-gpu-bundle-output", "-c"};
}

Words nvidia_device_code(const std::string& arch) {
  const std::string number = arch == "sm_90" ? "90a" : arch.substr(3);
  return {"-cubin", "-gencode=arch=compute_" + number + ",code=sm_" + number};
}

}  // namespace

const std::vector<BackendTraits>& all_backends() {
  static const std::vector<BackendTraits> backends{
      {.name = "hip",
       .maker = GpuMaker::kAmd,
       .driver_file = "/dev/kfd",
       .usual_arch = "gfx942",
       .compilers_macros = "#define __HIPCC__ 1\n#define __HIP_DEVICE_COMPILE__ 1\n",
       .target_flag = "--offload-arch=",
       .preprocess_flags = {"-E", "--cuda-host-only"},
       .device_code_flags = amd_device_code},
      {.name = "cuda",
       .maker = GpuMaker::kNvidia,
       .driver_file = "/dev/nvidiactl",
       .usual_arch = "sm_90",
       .extensions = {".cu", ".cuh"},
       .compilers_macros = "#define __CUDACC__ 1\n#define __CUDA_ARCH__ 900\n",
       .needs_plain_file_names = true,
       .lists_toolkit_headers = true,
       .target_flag = "-gencode=",
       .host_flag_prefix = "-Xcompiler=",
       .device_code_flags = nvidia_device_code},
      {.name = "opencl", .takes_hip_source = false, .own_headers = {"opencl.hpp"}},
      {.name = "cpu", .is_host = true, .own_headers = {"host.hpp", "snitch.hpp"}}};
  return backends;
}

const std::vector<const BackendTraits*>& native_gpu_backends() {
  static const std::vector<const BackendTraits*> native = [] {
    std::vector<const BackendTraits*> found;
    for (const BackendTraits& backend : all_backends()) {
      if (backend.is_native_gpu()) found.push_back(&backend);
    }
    return found;
  }();
  return native;
}

Words backend_names() {
  Words names;
  for (const BackendTraits& backend : all_backends()) names.push_back(backend.name);
  return names;
}

const BackendTraits* find_backend(const std::string& name) {
  const auto found = std::ranges::find(all_backends(), name, &BackendTraits::name);
  return found == all_backends().end() ? nullptr : &*found;
}

const BackendTraits& host_backend() {
  return *std::ranges::find_if(all_backends(), &BackendTraits::is_host);
}

const BackendTraits& backend_for(const Arch& arch) {
  return *std::ranges::find(all_backends(), arch.is_amd() ? GpuMaker::kAmd : GpuMaker::kNvidia,
                            &BackendTraits::maker);
}

}  // namespace gemmlab
