#include "backends/traits.hpp"

#include <cstdlib>

namespace gemmlab {
namespace {

using WordList = std::vector<std::string>;

WordList amd_device_code(const std::string& arch) {
  // The new offload driver wraps the code object in a bundle, even when it is told not to.
  WordList flags{"--offload-arch=" + arch, "--cuda-device-only", "--no-gpu-bundle-output",
                 "--no-offload-new-driver", "-c"};
  // From clang 21 on, the driver passes -MMD only to the host's half of a compilation.
  for (const char* word : {"-dependency-file", kHeaderList, "-MT", "module"})
    flags.insert(flags.end(), {"-Xclang", word});
  return flags;
}

WordList nvidia_device_code(const std::string& arch) {
  const std::string number = arch == "sm_90" ? "90a" : arch.substr(3);
  return {"-cubin", "-gencode=arch=compute_" + number + ",code=sm_" + number};
}

// OpenBLAS picks its kernel by the processor's model, and falls back to a very old kernel for a
// model that it does not know. It reads this variable as it loads.
void ask_for_widest_openblas_kernel() {
#ifdef __x86_64__
  const char* chosen = std::getenv("OPENBLAS_CORETYPE");
  if (chosen != nullptr && *chosen != '\0') return;
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    setenv("OPENBLAS_CORETYPE", "SkylakeX", 1);
  } else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    setenv("OPENBLAS_CORETYPE", __builtin_cpu_is("amd") ? "Zen" : "Haswell", 1);
  }
#endif
}

// Otherwise it would start a thread for each core as it loads, and those would spin beside the
// first cases. It adds threads when a case asks for them.
void prepare_openblas() {
  ask_for_widest_openblas_kernel();
  setenv("OPENBLAS_NUM_THREADS", "1", 0);
}

}  // namespace

const std::vector<BackendTraits>& all_backends() {
  static const std::vector<BackendTraits> backends{
      {.name = "hip",
       .maker = GpuMaker::kAmd,
       .driver_file = "/dev/kfd",
       .card_files = "/dev/dri/renderD*",
       .hiding_variables = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"},
       .usual_arch = "gfx942",
       .extensions = {".hip"},
       .telling_headers = {"hip/*", "rocwmma/*", "rocblas*", "hipblas*"},
       .telling_words = {"__builtin_amdgcn*", "hipLaunchKernelGGL"},
       .target_flag = "--offload-arch=",
       .preprocess_flags = {"-E", "--cuda-host-only"},
       .device_code_flags = amd_device_code},
      {.name = "cuda",
       .maker = GpuMaker::kNvidia,
       .driver_file = "/dev/nvidiactl",
       .card_files = "/dev/nvidia[0-9]*",
       .hiding_variables = {"CUDA_VISIBLE_DEVICES"},
       .usual_arch = "sm_90",
       .extensions = {".cu", ".cuh"},
       .telling_headers = {"cuda*", "mma.h", "cublas*"},
       .telling_words = {"cuda[A-Z]*", "nvcuda"},
       .needs_plain_file_names = true,
       .lists_toolkit_headers = true,
       .target_flag = "-gencode=",
       .host_flag_prefix = "-Xcompiler=",
       .device_code_flags = nvidia_device_code},
      {.name = "opencl", .takes_hip_source = false, .own_headers = {"opencl.hpp"}},
      {.name = "cpu",
       .is_host = true,
       .own_headers = {"host.hpp", "snitch.hpp"},
       .before_loading = prepare_openblas}};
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

WordList backend_names() {
  WordList names;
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

std::map<std::string, int> macros_for(const Arch& arch) {
  const std::string name(arch.name);
  if (!arch.is_amd()) {
    return {{"__CUDACC__", 1},
            {"__NVCC__", 1},
            {"__CUDA_ARCH__", 10 * std::stoi(name.substr(3))},
            {"__CUDACC_VER_MAJOR__", 12},
            {"__CUDACC_VER_MINOR__", 8},
            {"CUDART_VERSION", 12080},
            {"CUDA_VERSION", 12080}};
  }
  return {{"__HIPCC__", 1},
          {"__HIP__", 1},
          {"__HIP_PLATFORM_AMD__", 1},
          {"__HIP_PLATFORM_HCC__", 1},
          {"__HIP_DEVICE_COMPILE__", 1},
          {"__AMDGCN__", 1},
          {"__AMDGPU__", 1},
          {"__" + name + "__", 1},
          {"__GFX" + name.substr(3, name.size() - 5) + "__", 1},
          {"__AMDGCN_WAVEFRONT_SIZE", arch.wave},
          {"__AMDGCN_WAVEFRONT_SIZE__", arch.wave}};
}

const BackendTraits& backend_for(const Arch& arch) {
  return *std::ranges::find(all_backends(), arch.is_amd() ? GpuMaker::kAmd : GpuMaker::kNvidia,
                            &BackendTraits::maker);
}

}  // namespace gemmlab
