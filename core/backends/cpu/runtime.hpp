// What the parts of the cpu runtime, and the backend above it, share.
#pragma once

#include <hip/hip_runtime.h>

#include <functional>
#include <string>

#include "backends/arch.hpp"
#include "backends/device.hpp"

// Where the function that uses this will return to.
#define GEMMLAB_CALLER_ reinterpret_cast<std::uintptr_t>(__builtin_return_address(0))

namespace gemmlab::cpu {

GEMMLAB_CPU_API void stand_in_for(const Arch& arch);
const Arch& current_arch();

// Sets the error that hipGetLastError reports, and returns it.
hipError_t fail(hipError_t error, const std::string& cause);

// The stream that launches are given. Its work runs at once.
GEMMLAB_CPU_API hipStream_t timed_stream();
void submit(hipStream_t stream, std::function<void()> work);
// How often the host has waited for a stream, an event or the device.
GEMMLAB_CPU_API std::size_t waits_so_far();

// Memory with unmapped pages on both sides, so that a stray access faults. Returns null if it
// cannot be mapped.
GEMMLAB_CPU_API void* map_fenced(std::size_t bytes);
GEMMLAB_CPU_API bool unmap_fenced(void* memory);

struct Allocation {
  void* memory;
  std::size_t bytes;
  void* fenced;  // the same with its fences
  std::size_t fenced_bytes;
};
std::vector<Allocation> allocations();

// `launcher` is an address in the code of the kernel's module.
void run_grid(LaunchConfig config, int wave, std::uintptr_t launcher,
              const std::function<void()>& thread_body);
// Ends the whole launch of the calling GPU thread at once.
[[noreturn]] void abandon_block();

// The 3D index of a thread in its block, or of a block in its grid.
inline uint3 index_in(dim3 size, std::size_t number) {
  return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
          static_cast<unsigned>(number / size.x / size.y)};
}

GEMMLAB_CPU_API AccessReport watch_accesses(const WatchRequest& request,
                                            const std::function<void()>& launch);

// While `kernels` is set, launches are listed there and no queued work runs.
GEMMLAB_CPU_API void capture_into(std::vector<KernelUse>* kernels);
bool is_capturing();

struct KernelSymbol {
  std::string name;
  std::size_t shared_bytes = 0;  // of the __shared__ variables that its own body declares
};

const KernelSymbol& symbol_of(const void* kernel);

}  // namespace gemmlab::cpu
