// Which tile of C a block takes. The order decides how much of A and B the cache can share.
#pragma once

#include <gemmlab/gemm.hpp>

namespace tiles {

struct TilePlace {
  int row, column;  // counted in tiles
};

struct TileGrid {
  // Tiles that run together then form a patch of about 8 x 16, not one long row.
  static constexpr int kBandRows = 8;

  int rows, columns;

  static TileGrid over(const gemmlab::Shape& shape, int tile_rows, int tile_columns) {
    const TileGrid grid{gemmlab::ceil_div(shape.m, tile_rows),
                        gemmlab::ceil_div(shape.n, tile_columns)};
    if (std::int64_t{grid.rows} * grid.columns > INT32_MAX / 16)
      throw gemmlab::Declined("C has too many tiles for one grid");
    return grid;
  }

  [[nodiscard]] __host__ __device__ int count() const { return rows * columns; }

  // Down each column of a band of rows, then on to the next band.
  [[nodiscard]] __device__ TilePlace place(int tile) const {
    const int first_row = tile / (kBandRows * columns) * kBandRows;
    const int height = rows - first_row < kBandRows ? rows - first_row : kBandRows;
    const int in_band = tile - first_row * columns;
    return {first_row + in_band % height, in_band / height};
  }
};

// MI300 deals blocks to its dies in turn, and each die has its own L2. This permutation gives
// each die one unbroken range of tiles.
__host__ __device__ inline int tile_for_die(int block, int blocks, int dies) {
  const int die = block % dies;
  const int longer_ranges = blocks % dies;
  return die * (blocks / dies) + (die < longer_ranges ? die : longer_ranges) + block / dies;
}

}  // namespace tiles
