// One tile of C on NVIDIA's FP64 tensor cores. Four warps multiply, while their asynchronous copies
// keep a ring of stages full.
#pragma once

#include "../output.hpp"
#include "stage_reader.hpp"

namespace tiles {

// `Aligned` says that A and B can be copied in pairs of values.
template <bool Aligned, int Stages, class Operands, class T, int Rows, int Columns>
__device__ inline void staged_product(const Operands& g, TilePlace place,
                                      SwizzledStage<T, Rows, Columns>* stages) {
  using Tile = MmaTile<Rows / 2, Columns / 2, 2, 2>;  // for each of 2 x 2 warps
  const int thread = static_cast<int>(threadIdx.x);
  // The warps take groups of eight rows and columns in turn, so their corners are eight apart.
  const int warp_row = thread / Tile::kLanes / 2 * 8;
  const int warp_column = thread / Tile::kLanes % 2 * 8;
  const auto own_c = [&] {
    return output_of<T, double>(g).from(place.row * Rows + warp_row,
                                        place.column * Columns + warp_column);
  };

  StageCopier<T, Rows, Columns, Aligned ? 2 : 1> copier(g, place, 0, thread);
  Tile tile;
  const StageReader<T, Tile> reader(g.layout, warp_row, warp_column);
  const auto multiply = [&] {
    run_ring<Stages>(
        gemmlab::ceil_div(g.k, kStageDepth), [&](int stage) { copier.start_next(stages[stage]); },
        [&](int stage) { reader.multiply(tile, &stages[stage]); });
  };
  if constexpr (Tile::kPairs <= 8) {
    // A small tile has the registers to load the old C before it multiplies.
    const auto old = own_c().template load<Tile::kPairs>(tile);
    multiply();
    own_c().store(old, tile);
  } else {
    multiply();
    store_sums(own_c(), tile);
  }
}

}  // namespace tiles
