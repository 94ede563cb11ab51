// Hopper's barriers, copy engine and launch controls, each in one small wrapper.
#pragma once

#include <cuda.h>
#include <hip/hip_runtime.h>

#include <cstdint>

// NOLINTBEGIN(misc-unused-parameters): clang-tidy reads this file without its PTX
namespace hopper {

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// The swizzle repeats every 1024 bytes of address, so tiles must start on such a boundary.
inline constexpr unsigned kSwizzlePeriod = 1024;

template <class T>
__device__ inline T& aligned_for_swizzle(unsigned char* shared) {
  return *reinterpret_cast<T*>(shared + (kSwizzlePeriod - shared_address(shared) % kSwizzlePeriod) %
                                            kSwizzlePeriod);
}

// A barrier in shared memory. A phase ends when enough threads have arrived and the bytes that
// were announced have landed.
class Barrier {
 public:
  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals)
                 : "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory");
  }

  __device__ void arrive_expecting(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }

  // Arrives at the same barrier in a block of this cluster.
  __device__ void arrive_in_block(unsigned rank) {
    asm volatile(
        "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1; "
        "mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(address()),
        "r"(rank)
        : "memory");
  }

  __device__ void wait_past(unsigned parity) const {
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done "
        "bra again; }" ::"r"(address()),
        "r"(parity)
        : "memory");
  }

  [[nodiscard]] __device__ unsigned address() const { return shared_address(&state_); }

 private:
  std::uint64_t state_;
};

// Makes new barriers visible to the copy engine and to the rest of the cluster.
__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

__device__ inline void prefetch_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// Copies one box of a matrix. Whatever lies outside the matrix arrives as zeros.
__device__ inline void copy_box(void* shared, const CUtensorMap& map, int row, int column,
                                Barrier& landed) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, "
      "%3}], [%4];" ::"r"(shared_address(shared)),
      "l"(&map), "r"(column), "r"(row), "r"(landed.address())
      : "memory");
}

__device__ inline void copy_bytes(void* shared, const void* global, unsigned bytes,
                                  Barrier& landed) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(shared_address(shared)),
      "l"(global), "r"(bytes), "r"(landed.address())
      : "memory");
}

// The same, to this place in each block of the cluster that has a bit in `blocks`.
__device__ inline void multicast_bytes(void* shared, const void* global, unsigned bytes,
                                       Barrier& landed, std::uint16_t blocks) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], "
      "[%1], %2, [%3], %4;" ::"r"(shared_address(shared)),
      "l"(global), "r"(bytes), "r"(landed.address()), "h"(blocks)
      : "memory");
}

// A barrier for some of the block's threads.
template <int Threads>
__device__ inline void sync_threads() {
  asm volatile("bar.sync 1, %0;" ::"n"(Threads) : "memory");
}

// Makes the compiler keep a value in a register, where it would compute it again in a loop.
__device__ inline void keep_in_register(int& value) {
  value = __shfl_sync(~0U, value, static_cast<int>(threadIdx.x % 32));
}

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// A warpgroup gives registers to the block's pool, or takes them from it.
template <int Count>
__device__ inline void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count>
__device__ inline void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

// A kernel that is launched by `launch_early` may start once all blocks of the one before it have
// called the first of these. It must call the second before it touches that kernel's results.
__device__ inline void let_next_kernel_start() {
  asm volatile("griddepcontrol.launch_dependents;");
}
__device__ inline void wait_for_previous_kernel() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}

template <class... Parameters, class... Arguments>
cudaError_t launch_early(void (*kernel)(Parameters...), dim3 grid, dim3 block, cudaStream_t stream,
                         const Arguments&... arguments) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid, block, 0, stream, &attribute, 1};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

}  // namespace hopper
// NOLINTEND(misc-unused-parameters)
