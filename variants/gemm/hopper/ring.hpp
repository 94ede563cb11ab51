// A ring of stages between producers, which copy, and consumers, which multiply. Neither side
// ever waits for a whole block.
#pragma once

#include <gemmlab/runtime.hpp>

#include "instructions.hpp"

namespace hopper {

// All threads from `first_warp` on must call this. The lanes of one warp would initialise barriers
// one after another, so the work is spread over warps instead.
template <int Count>
__device__ inline void init_barriers(Barrier (&barriers)[Count], int arrivals, int first_warp = 0) {
#pragma unroll 1
  for (int i = warp_number() - first_warp; i < Count;
       i += static_cast<int>(blockDim.x / 32) - first_warp) {
    if (threadIdx.x % 32 == 0) barriers[i].init(arrivals);
  }
}

template <class Stage, int Count>
struct Ring {
  static_assert(sizeof(Stage) % kSwizzlePeriod == 0,
                "each stage must start on the swizzle's period");
  static constexpr std::size_t kSharedBytes =
      Count * (sizeof(Stage) + 2 * sizeof(Barrier)) + kSwizzlePeriod;

  // A thread's place in the ring. The parity flips with each lap.
  struct Place {
    int index = 0;
    unsigned parity = 0;

    __device__ void advance(int stages = 1) {
      index += stages;
      if (index < Count) return;
      index -= Count;
      parity ^= 1;
    }
  };

  // All threads from `first_warp` on must call this, before the block first synchronises.
  __device__ void init(int producers, int consumers, int first_warp = 0) {
    init_barriers(full, producers, first_warp);
    init_barriers(empty, consumers, first_warp);
    publish_barriers();
  }

  // On the first lap this returns at once, because a new barrier treats the phase before its first
  // as complete.
  __device__ Stage& wait_until_empty(Place place) {
    empty[place.index].wait_past(place.parity ^ 1);
    return stages[place.index];
  }

  __device__ Stage& wait_until_full(Place place) {
    full[place.index].wait_past(place.parity);
    return stages[place.index];
  }

  Stage stages[Count];
  Barrier full[Count], empty[Count];
};

}  // namespace hopper
