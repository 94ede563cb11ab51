// Where the digits of C wait between the products and their reconstruction.
#pragma once

#include "../hopper/int8/byte_products.hpp"
#include "plan.hpp"

namespace ozaki {

using hopper::kClusterBlocks;

inline constexpr int kSummingThreads = hopper::kWgmmaThreads;
inline constexpr int kChunksPerThread = sizeof(hopper::WarpgroupSums) / sizeof(int) / sizeof(uint4);

// A chunk holds the digits of 16 entries of one thread that multiplies. `half_tile` is 2 * tile +
// rank, and tiles are counted in the plan's order.
template <class T>
__device__ inline uint4* digits_of(const Plan<T>& plan, std::size_t half_tile, unsigned chunk,
                                   int modulus, unsigned thread) {
  return plan.digits + (half_tile * kMostModuli<T> + modulus) * kChunksPerThread * kSummingThreads +
         (thread / 32 * kChunksPerThread + chunk) * 32 + thread % 32;
}

}  // namespace ozaki
