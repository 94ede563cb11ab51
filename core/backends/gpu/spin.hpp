// The busy wait with which Device::hold keeps a stream occupied.
#pragma once

#include <hip/hip_runtime.h>

namespace gemmlab {

// Returns when `now` has gone on by `ticks`. It counts its turns too, so that a clock which stands
// still or wraps cannot hang the GPU. No tick lasts as long as kMostTurnsATick turns.
template <class Clock>
__device__ void spin_for(long long ticks, Clock now) {
  constexpr long long kMostTurnsATick = 64;
  const long long start = now();
  for (long long turns = 0; turns < kMostTurnsATick * ticks && now() - start < ticks;) ++turns;
}

}  // namespace gemmlab
