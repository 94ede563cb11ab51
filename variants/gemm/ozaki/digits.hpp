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
                                   int plane, unsigned thread) {
  constexpr std::size_t kChunksAPlane = kChunksPerThread * kSummingThreads;
  return plan.digits + half_tile * kMostPlanes<T> * kChunksAPlane +
         (thread / 32 * kChunksPerThread + chunk) * 32 + thread % 32 + plane * kChunksAPlane;
}

// Which of a chunk's 16 sums has this byte. A complex chunk has its even and odd columns in
// different words, so that neighbouring lanes rebuild neighbouring entries.
template <class T>
__device__ constexpr int sum_in_byte(int byte) {
  return gemmlab::kIsComplex<T> ? byte / 8 * 8 + byte % 4 * 2 + byte / 4 % 2 : byte;
}

}  // namespace ozaki
