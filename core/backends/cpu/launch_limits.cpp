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

std::string geometry_refusal(const LaunchConfig& config) {
  const auto [grid, block] = std::pair(config.grid, config.block);
  const double threads = 1.0 * block.x * block.y * block.z;
  if (threads == 0 || grid.x == 0 || grid.y == 0 || grid.z == 0)
    return "its grid or block is empty";
  if (threads > kMostBlockThreads) {
    return "a block of " + std::to_string(block.x) + "x" + std::to_string(block.y) + "x" +
           std::to_string(block.z) + " threads is over the limit of " +
           std::to_string(kMostBlockThreads);
  }
  const double longest =
      std::max({1.0 * grid.x * block.x, 1.0 * grid.y * block.y, 1.0 * grid.z * block.z});
  if (current_arch().is_amd() && longest > UINT32_MAX)
    return "grid times block may reach 2^32 - 1 threads in each dimension";
  if (!current_arch().is_amd() && (grid.y > 65535 || grid.z > 65535 || block.z > 64)) {
    return "grid.y and grid.z may reach 65535, and block.z 64";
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
  submit(config.stream, [config, wave = current_arch().wave, body = std::move(thread_body)] {
    run_grid(config, wave, body);
  });
}

}  // namespace gemmlab::cpu

inline namespace gemmlab_cpu_api {

namespace cpu = gemmlab::cpu;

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
  *properties = filled;
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int /*device*/) {
  const gemmlab::Arch& arch = cpu::current_arch();
  switch (attribute) {
    case hipDeviceAttributeMultiprocessorCount:
      *value = arch.multiprocessors;
      break;
    case hipDeviceAttributeWarpSize:
      *value = arch.wave;
      break;
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
      *value = arch.plain_shared_bytes;
      break;
    case hipDeviceAttributeMaxThreadsPerBlock:
      *value = gemmlab::kMostBlockThreads;
      break;
  }
  return hipSuccess;
}

}  // namespace gemmlab_cpu_api
