// Hopper's barriers and TMA, each in one small wrapper.
#pragma once

#include <cuda.h>
#include <hip/hip_runtime.h>

#include <cstdint>

// NOLINTBEGIN(misc-unused-parameters,bugprone-branch-clone): clang-tidy reads this file without its
// PTX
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

  __device__ void arrive(int times) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0], %1;" ::"r"(address()), "r"(times)
                 : "memory");
  }

  __device__ void arrive_expecting(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }

  // Arrives once this thread's cp.async copies have landed.
  __device__ void arrive_after_copies() {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(address())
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

  [[nodiscard]] __device__ bool is_past(unsigned parity) const {
    int past = 0;
    asm volatile(
        "{ .reg .pred done; mbarrier.test_wait.parity.shared::cta.b64 done, [%1], %2; selp.b32 %0, "
        "1, 0, done; }"
        : "=r"(past)
        : "r"(address()), "r"(parity)
        : "memory");
    return past != 0;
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

// Makes new barriers visible to TMA and to the rest of the cluster.
__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

__device__ inline void prefetch_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// This policy makes streamed data the first to leave L2. Other copies name no policy at all, since
// even naming the default one slows TMA.
__device__ inline std::uint64_t streaming_policy() {
  std::uint64_t policy = 0;
  asm volatile("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  return policy;
}

// Where a box starts.
struct Corner {
  int matrix, row, column;
};

#define HOPPER_COPY_BOX_(qualifiers, more, ...)                                                \
  asm volatile(                                                                                \
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" qualifiers \
      " [%0], [%1, {%2, %3, %4}], [%5]" more ";" ::"r"(shared_address(shared)),                \
      "l"(&map), "r"(at.column), "r"(at.row), "r"(at.matrix),                                  \
      "r"(landed.address())__VA_OPT__(, ) __VA_ARGS__                                          \
      : "memory")

// Copies one box of a matrix. Whatever lies outside the matrix arrives as zeros.
__device__ inline void copy_box(void* shared, const CUtensorMap& map, Corner at, Barrier& landed,
                                bool is_streamed = false) {
  if (is_streamed) {
    HOPPER_COPY_BOX_(".L2::cache_hint", ", %6", "l"(streaming_policy()));
  } else {
    HOPPER_COPY_BOX_("", "");
  }
}

// The same, to this place in each block of the cluster that has a bit in `blocks`.
__device__ inline void multicast_box(void* shared, const CUtensorMap& map, Corner at,
                                     Barrier& landed, std::uint16_t blocks, bool is_streamed) {
  if (is_streamed) {
    HOPPER_COPY_BOX_(".multicast::cluster.L2::cache_hint", ", %6, %7", "h"(blocks),
                     "l"(streaming_policy()));
  } else {
    HOPPER_COPY_BOX_(".multicast::cluster", ", %6", "h"(blocks));
  }
}
#undef HOPPER_COPY_BOX_

// Makes this thread's writes to shared memory visible to TMA.
__device__ inline void publish_to_tma() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// The reverse of copy_box. Whatever lies outside the matrix is dropped.
__device__ inline void store_box(const CUtensorMap& map, Corner at, const void* shared,
                                 bool is_streamed = false) {
  if (is_streamed) {
    asm volatile(
        "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group.L2::cache_hint [%0, {%1, %2, %3}], "
        "[%4], %5;" ::"l"(&map),
        "r"(at.column), "r"(at.row), "r"(at.matrix), "r"(shared_address(shared)),
        "l"(streaming_policy())
        : "memory");
  } else {
    asm volatile(
        "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(
            &map),
        "r"(at.column), "r"(at.row), "r"(at.matrix), "r"(shared_address(shared))
        : "memory");
  }
}

// Closes a group of stores, and waits for all but the last `Pending` groups.
template <int Pending = 0>
__device__ inline void wait_until_boxes_are_read() {
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read %0;" ::"n"(Pending)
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

// One warpgroup waits for a signal from the other, which carries on without waiting.
__device__ inline void signal_other_warpgroup() { asm volatile("bar.arrive 2, 256;" ::: "memory"); }
__device__ inline void wait_for_other_warpgroup() { asm volatile("bar.sync 2, 256;" ::: "memory"); }

// The shuffle hides where the value came from, so the compiler keeps it in a register instead of
// computing it again in a loop.
__device__ inline void keep_in_register(int& value) {
  value = __shfl_sync(~0U, value, static_cast<int>(threadIdx.x % 32));
}

// This does the same for an address in shared memory, which the compiler would otherwise work out
// again in each loop from a slow special register.
template <class T>
__device__ inline T& kept_in_register(T& shared) {
  return *static_cast<T*>(__cvta_shared_to_generic(__shfl_sync(~0U, shared_address(&shared), 0)));
}

// The shuffle tells the compiler that a branch on this does not divide a warp.
__device__ inline int warp_number() {
  return __shfl_sync(~0U, static_cast<int>(threadIdx.x / 32), 0);
}

// True in one lane. The compiler then knows that just one takes the branch.
__device__ inline bool is_elected() {
  int elected = 0;
  asm volatile("{ .reg .pred one; elect.sync _|one, 0xFFFFFFFF; selp.b32 %0, 1, 0, one; }"
               : "=r"(elected));
  return elected != 0;
}

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// Stores at the same place in a block of this cluster, and counts the bytes at its barrier. Unlike
// sync_cluster it needs no fence, which would wait for all the multiprocessor's stores.
__device__ inline void send_to_block(unsigned rank, uint4 bytes, void* place,
                                     const Barrier& barrier) {
  asm volatile(
      "{ .reg .b32 place, barrier; mapa.shared::cluster.u32 place, %0, %2; "
      "mapa.shared::cluster.u32 barrier, %1, %2; "
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [place], {%3, %4, %5, "
      "%6}, "
      "[barrier]; }" ::"r"(shared_address(place)),
      "r"(barrier.address()), "r"(rank), "r"(bytes.x), "r"(bytes.y), "r"(bytes.z), "r"(bytes.w)
      : "memory");
}

// Like sync_cluster, but without waiting for this thread's writes to become visible. It comes in
// two halves too, with other work between them.
__device__ inline void arrive_in_cluster() {
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}
__device__ inline void wait_for_cluster() { asm volatile("barrier.cluster.wait;" ::: "memory"); }
__device__ inline void meet_cluster() {
  arrive_in_cluster();
  wait_for_cluster();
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

__device__ inline void prefetch_to_l2(const void* global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

}  // namespace hopper
// NOLINTEND(misc-unused-parameters,bugprone-branch-clone)
