// The sums of tiles that were cut along k. They are added in a fixed order, so results repeat.
#pragma once

#include "../tiles/epilogue.hpp"
#include "instructions.hpp"
#include "schedule.hpp"

namespace hopper {

using Pair = tiles::Packet<double>;

__device__ inline Pair operator+(const Pair& a, const Pair& b) {
  return {a.at[0] + b.at[0], a.at[1] + b.at[1]};
}

inline constexpr int kSummingThreads = 256;

// Many parts of few tiles need more threads than there are pairs, so several share each sum.
inline int threads_a_sum(const Schedule& schedule) {
  return schedule.parts >= 64 ? 8 : schedule.parts >= 24 ? 4 : 1;
}

// blockIdx.y is the tile. threadIdx.x picks a pair of its entries, and threadIdx.y some parts.
template <int Rows, int Columns>
__global__ void __launch_bounds__(kSummingThreads)
    matmul_hopper_sum(gemmlab::Gemm<double> g, Schedule schedule, const Pair* partials) {
  constexpr int kPairs = Rows * Columns / 2;
  __shared__ Pair shares[kSummingThreads];
  const int pair = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int tile = static_cast<int>(blockIdx.y);
  const tiles::TilePlace place = schedule.grid.place(schedule.whole_tiles + tile);
  wait_for_previous_kernel();

  Pair sum{};
  const auto add = [&](const Pair& other) { sum = sum + other; };
#pragma unroll 8
  for (int part = static_cast<int>(threadIdx.y); part < schedule.parts;
       part += static_cast<int>(blockDim.y)) {
    add(partials[static_cast<std::size_t>(part * schedule.cut_tiles() + tile) * kPairs + pair]);
  }
  shares[threadIdx.y * blockDim.x + threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.y != 0) return;
  for (unsigned other = 1; other < blockDim.y; ++other)
    add(shares[other * blockDim.x + threadIdx.x]);
  tiles::store_pair(g, place.row * Rows + pair / (Columns / 2),
                    place.column * Columns + pair % (Columns / 2) * 2, sum.at[0], sum.at[1]);
}

}  // namespace hopper
