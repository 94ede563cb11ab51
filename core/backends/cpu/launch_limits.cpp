// The emulated GPU's properties, and the launches that it would refuse.
#include <map>
#include <utility>

#include "backends/cpu/runtime.hpp"
#include "support/machine.hpp"

namespace gemmlab::cpu {
namespace {

const Arch* stood_in_for = find_arch("gfx942");
std::vector<KernelUse>* captured = nullptr;
std::map<const void*, std::size_t> granted_shared_bytes;

std::string text_of(dim3 size) {
  return std::to_string(size.x) + "x" + std::to_string(size.y) + "x" + std::to_string(size.z);
}

std::string geometry_refusal(const LaunchConfig& config) {
  const auto [grid, block] = std::pair(config.grid, config.block);
  const double threads = 1.0 * block.x * block.y * block.z;
  if (threads == 0 || grid.x == 0 || grid.y == 0 || grid.z == 0)
    return "its grid or block is empty";
  if (threads > kMostBlockThreads) {
    return "a block of " + text_of(block) + " threads is over the limit of " +
           std::to_string(kMostBlockThreads);
  }
  const double longest =
      std::max({1.0 * grid.x * block.x, 1.0 * grid.y * block.y, 1.0 * grid.z * block.z});
  if (current_arch().is_amd() && longest > UINT32_MAX)
    return "grid times block may reach 2^32 - 1 threads in each dimension";
  if (!current_arch().is_amd() && (grid.y > 65535 || grid.z > 65535 || block.z > 64)) {
    return "its grid is " + text_of(grid) + " and its block " + text_of(block) +
           ", but grid.y and grid.z may reach only 65535, and block.z 64";
  }
  return {};
}

std::string shared_memory_refusal(const LaunchConfig& config, const void* kernel) {
  const Arch& arch = current_arch();
  const std::size_t fixed = symbol_of(kernel).shared_bytes;
  const std::size_t total = fixed + config.shared_bytes;
  const bool granted = kernel == nullptr || granted_shared_bytes[kernel] >= config.shared_bytes;
  const bool extended = granted && fixed <= static_cast<std::size_t>(arch.plain_shared_bytes);
  const std::size_t limit = extended ? arch.most_shared_bytes : arch.plain_shared_bytes;
  if (total <= limit) return {};
  return std::to_string(total) + " bytes of shared memory a block is over the limit of " +
         std::to_string(limit);
}

}  // namespace

void stand_in_for(const Arch& arch) { stood_in_for = &arch; }
const Arch& current_arch() { return *stood_in_for; }

void capture_into(std::vector<KernelUse>* kernels) { captured = kernels; }
bool is_capturing() { return captured != nullptr; }

void enqueue_grid(const LaunchConfig& config, const void* kernel,
                  std::function<void()> thread_body) {
  std::string refusal = geometry_refusal(config);
  if (refusal.empty()) refusal = shared_memory_refusal(config, kernel);
  if (!refusal.empty()) {
    fail(hipErrorInvalidConfiguration, refusal + " on " + std::string(current_arch().name));
    return;
  }
  if (is_capturing()) {
    captured->push_back({symbol_of(kernel).name,
                         static_cast<int>(config.block.x * config.block.y * config.block.z),
                         static_cast<int>(config.shared_bytes)});
  }
  submit(config.stream,
         [config, wave = current_arch().wave,
          launcher = kernel != nullptr ? reinterpret_cast<std::uintptr_t>(kernel) : GEMMLAB_CALLER_,
          body = std::move(thread_body)] { run_grid(config, wave, launcher, body); });
}

}  // namespace gemmlab::cpu

inline namespace gemmlab_cpu_api {

namespace cpu = gemmlab::cpu;

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* kernel) {
  const std::size_t fixed = cpu::symbol_of(kernel).shared_bytes;
  const auto unasked = cpu::current_arch().plain_shared_bytes - static_cast<int>(fixed);
  *attributes = {.sharedSizeBytes = fixed,
                 .maxDynamicSharedSizeBytes =
                     std::max(unasked, static_cast<int>(cpu::granted_shared_bytes[kernel]))};
  return hipSuccess;
}

hipError_t hipFuncSetAttribute(const void* kernel, hipFuncAttribute attribute, int value) {
  if (attribute != hipFuncAttributeMaxDynamicSharedMemorySize) return hipSuccess;
  const gemmlab::Arch& arch = cpu::current_arch();
  if (value < 0 || value > arch.most_shared_bytes) {
    return cpu::fail(hipErrorInvalidValue,
                     std::to_string(value) +
                         " bytes of shared memory a block is over the limit of " +
                         std::to_string(arch.most_shared_bytes) + " on " + std::string(arch.name));
  }
  cpu::granted_shared_bytes[kernel] = value;
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int /*device*/) {
  const gemmlab::Arch& arch = cpu::current_arch();
  hipDeviceProp_t filled{};
  arch.name.copy(filled.name, sizeof filled.name - 1);
  arch.name.copy(filled.gcnArchName, sizeof filled.gcnArchName - 1);
  filled.totalGlobalMem = gemmlab::total_host_bytes();
  filled.sharedMemPerBlock = arch.plain_shared_bytes;
  filled.sharedMemPerMultiprocessor = arch.most_shared_bytes;
  filled.sharedMemPerBlockOptin = arch.most_shared_bytes;
  // The number in the name: sm_90 is 9.0, and gfx942 is 9.4.
  const std::string number(arch.name.substr(3, arch.name.size() - (arch.is_amd() ? 4 : 3)));
  filled.major = std::stoi(number) / 10;
  filled.minor = std::stoi(number) % 10;
  filled.multiProcessorCount = arch.multiprocessors;
  filled.warpSize = arch.wave;
  filled.maxThreadsPerBlock = gemmlab::kMostBlockThreads;
  filled.maxThreadsPerMultiProcessor = 2 * gemmlab::kMostBlockThreads;
  filled.maxThreadsDim[0] = filled.maxThreadsDim[1] = gemmlab::kMostBlockThreads;
  filled.maxThreadsDim[2] = arch.is_amd() ? gemmlab::kMostBlockThreads : 64;
  filled.maxGridSize[0] = INT32_MAX;
  filled.maxGridSize[1] = filled.maxGridSize[2] = arch.is_amd() ? INT32_MAX : 65535;
  // These are only plausible, so that a program which divides by them can run.
  filled.regsPerBlock = filled.regsPerMultiprocessor = 64 * gemmlab::kKiB;
  filled.totalConstMem = std::size_t{64} * gemmlab::kKiB;
  filled.l2CacheSize = 4 * gemmlab::kKiB * gemmlab::kKiB;
  filled.clockRate = filled.memoryClockRate = 1'000'000;
  filled.memoryBusWidth = 4096;
  *properties = filled;
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  hipDeviceProp_t all{};
  hipGetDeviceProperties(&all, device);
  const std::map<hipDeviceAttribute_t, std::size_t> values{
      {hipDeviceAttributeMultiprocessorCount, all.multiProcessorCount},
      {hipDeviceAttributeWarpSize, all.warpSize},
      {hipDeviceAttributeMaxSharedMemoryPerBlock, all.sharedMemPerBlock},
      {hipDeviceAttributeMaxThreadsPerBlock, all.maxThreadsPerBlock},
      {hipDeviceAttributeSharedMemPerBlockOptin, all.sharedMemPerBlockOptin},
      {hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, all.sharedMemPerMultiprocessor},
      {hipDeviceAttributeComputeCapabilityMajor, all.major},
      {hipDeviceAttributeComputeCapabilityMinor, all.minor},
      {hipDeviceAttributeClockRate, all.clockRate},
      {hipDeviceAttributeMemoryClockRate, all.memoryClockRate},
      {hipDeviceAttributeMemoryBusWidth, all.memoryBusWidth},
      {hipDeviceAttributeL2CacheSize, all.l2CacheSize},
      {hipDeviceAttributeMaxThreadsPerMultiProcessor, all.maxThreadsPerMultiProcessor},
      {hipDeviceAttributeMaxRegistersPerBlock, all.regsPerBlock},
      {hipDeviceAttributeMaxGridDimX, all.maxGridSize[0]},
      {hipDeviceAttributeMaxGridDimY, all.maxGridSize[1]},
      {hipDeviceAttributeMaxGridDimZ, all.maxGridSize[2]},
      {hipDeviceAttributeMaxBlockDimX, all.maxThreadsDim[0]},
      {hipDeviceAttributeMaxBlockDimY, all.maxThreadsDim[1]},
      {hipDeviceAttributeMaxBlockDimZ, all.maxThreadsDim[2]}};
  *value = static_cast<int>(values.at(attribute));
  return hipSuccess;
}

}  // namespace gemmlab_cpu_api
