// Warps that have split k for the same part of C add up their sums through shared memory. Each
// ends with a share of the entries. The order is fixed, so results repeat.
#pragma once

#include "packet.hpp"

namespace tiles {

template <class Tile, int Warps>
struct SharedSums {
  // One warp's share is every `Warps`th pair of the tile, in the form that output.hpp takes.
  struct Share {
    static constexpr int kPairs = gemmlab::ceil_div(Tile::kPairs, Warps);
    static constexpr int kRowPartner = Tile::kRowPartner;

    [[nodiscard]] __device__ int index(int i) const { return i * Warps + warp; }
    [[nodiscard]] __device__ bool exists(int i) const {
      return Tile::kPairs % Warps == 0 || index(i) < Tile::kPairs;
    }
    [[nodiscard]] __device__ int row(int i) const { return exists(i) ? Tile::row(index(i)) : 0; }
    [[nodiscard]] __device__ int column(int i) const {
      return exists(i) ? Tile::column(index(i)) : INT32_MAX - 1;  // past any edge
    }
    [[nodiscard]] __device__ Pair<double> pair(int i) const { return sums[i]; }

    int warp;
    Pair<double> sums[kPairs] = {};
  };

  __device__ void put(const Tile& tile, int warp) {
#pragma unroll
    for (int i = 0; i < Tile::kPairs; ++i)
      pairs[warp][i][threadIdx.x % Tile::kLanes] = tile.pair(i);
  }

  // A barrier must separate this from every warp's `put`.
  __device__ void take(Share& share) const {
#pragma unroll
    for (int i = 0; i < Share::kPairs; ++i) {
      if (!share.exists(i)) continue;
      share.sums[i] = pairs[0][share.index(i)][threadIdx.x % Tile::kLanes];
#pragma unroll
      for (int other = 1; other < Warps; ++other)
        share.sums[i].add(pairs[other][share.index(i)][threadIdx.x % Tile::kLanes]);
    }
  }

  Pair<double> pairs[Warps][Tile::kPairs][Tile::kLanes];
};

}  // namespace tiles
