// A ring of stages between producers, which copy, and consumers, which multiply. Neither side
// ever waits for a whole block.
#pragma once

#include "instructions.hpp"

namespace hopper {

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

  // For all threads, before the block's first barrier.
  __device__ void init(int producers, int consumers) {
    if (threadIdx.x >= Count) return;
    full[threadIdx.x].init(producers);
    empty[threadIdx.x].init(consumers);
    publish_barriers();
  }

  // On the first lap this waits for the phase before the first, which counts as over.
  __device__ Stage& wait_until_empty(Place place) {
    empty[place.index].wait_past(place.parity ^ 1);
    return stages[place.index];
  }

  __device__ const Stage& wait_until_full(Place place) const {
    full[place.index].wait_past(place.parity);
    return stages[place.index];
  }

  Stage stages[Count];
  Barrier full[Count], empty[Count];
};

}  // namespace hopper
