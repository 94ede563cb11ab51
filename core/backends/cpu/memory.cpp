// "Device" memory, and copies in stream order.
#include <sys/mman.h>

#include <gemmlab/rounding.hpp>
#include <map>

#include "backends/cpu/runtime.hpp"
#include "support/machine.hpp"

namespace gemmlab::cpu {
namespace {

// Address space is free, and a wide fence stops an overrun by many rows too.
constexpr std::size_t kFenceBytes = std::size_t{64} << 20;
constexpr std::size_t kAlignment = 256;
constexpr std::size_t kLargestPage = std::size_t{64} << 10;

std::map<void*, Allocation> mappings;

}  // namespace

void* map_fenced(std::size_t bytes) {
  const std::size_t open_bytes = round_up(bytes, kLargestPage);
  const std::size_t all_bytes = open_bytes + 2 * kFenceBytes;
  void* start = mmap(nullptr, all_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  char* open = static_cast<char*>(start) + kFenceBytes;
  if (mprotect(open, open_bytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(start, all_bytes);
    return nullptr;
  }
  void* memory = open + open_bytes - round_up(bytes, kAlignment);  // against the far fence
  mappings[memory] = {memory, bytes, start, all_bytes};
  return memory;
}

bool unmap_fenced(void* memory) {
  const auto node = mappings.extract(memory);
  return node && munmap(node.mapped().fenced, node.mapped().fenced_bytes) == 0;
}

std::vector<Allocation> allocations() {
  std::vector<Allocation> all;
  for (const auto& [memory, allocation] : mappings) all.push_back(allocation);
  return all;
}

}  // namespace gemmlab::cpu

inline namespace gemmlab_cpu_api {

namespace cpu = gemmlab::cpu;

hipError_t hipMalloc(void** memory, std::size_t bytes) {
  *memory = bytes <= gemmlab::free_host_bytes() ? cpu::map_fenced(bytes) : nullptr;
  if (*memory == nullptr) return cpu::fail(hipErrorOutOfMemory, "out of memory");
  std::memset(*memory, 0xFF, bytes);  // NaN: a GPU does not promise zeros
  return hipSuccess;
}

hipError_t hipFree(void* memory) {
  hipDeviceSynchronize();
  if (memory == nullptr || cpu::unmap_fenced(memory)) return hipSuccess;
  return cpu::fail(hipErrorInvalidValue, "that pointer did not come from hipMalloc");
}

hipError_t hipMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = gemmlab::free_host_bytes();
  *total = gemmlab::total_host_bytes();
  return hipSuccess;
}

hipError_t hipMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                            std::size_t from_pitch, std::size_t width, std::size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  cpu::submit(stream, [=] {
    for (std::size_t row = 0; row < height; ++row) {
      std::memmove(static_cast<char*>(to) + row * to_pitch,
                   static_cast<const char*>(from) + row * from_pitch, width);
    }
  });
  // As with pageable memory on a GPU, the host's buffer is free again on return.
  return kind == hipMemcpyDeviceToDevice ? hipSuccess : hipStreamSynchronize(stream);
}

hipError_t hipMemset2DAsync(void* to, std::size_t pitch, int byte, std::size_t width,
                            std::size_t height, hipStream_t stream) {
  cpu::submit(stream, [=] {
    for (std::size_t row = 0; row < height; ++row)
      std::memset(static_cast<char*>(to) + row * pitch, byte, width);
  });
  return hipSuccess;
}

}  // namespace gemmlab_cpu_api
