// Which tile of C a block takes. The order decides how much of A and B the cache can share.
#pragma once

#include <gemmlab/gemm.hpp>

#include "divisor.hpp"

namespace tiles {

struct TilePlace {
  int row, column;  // counted in tiles
};

struct TileGrid {
  int rows, columns;
  int band_shift;  // a band has 2^band_shift rows
  Divisor by_columns, by_last_band;

  static bool can_number(const gemmlab::Shape& shape, int tile_rows, int tile_columns,
                         int matrices = 1) {
    return std::int64_t{gemmlab::ceil_div(shape.m, tile_rows)} *
               gemmlab::ceil_div(shape.n, tile_columns) <=
           INT32_MAX / 16 / matrices;
  }

  static TileGrid over(const gemmlab::Shape& shape, int tile_rows, int tile_columns) {
    const int rows = gemmlab::ceil_div(shape.m, tile_rows);
    const int columns = gemmlab::ceil_div(shape.n, tile_columns);
    if (!can_number(shape, tile_rows, tile_columns))
      throw gemmlab::Declined("C has too many tiles for one grid");
    // In bands of 8 rows, the tiles that run together form a patch and share their operands. If all
    // of B stays in the cache anyway, single rows are better, as C is then written in order.
    constexpr double kCachedValues = 1 << 19;
    return of(rows, columns, 1.0 * shape.k * shape.n <= kCachedValues ? 0 : 3);
  }

  __host__ __device__ static TileGrid of(int rows, int columns, int band_shift) {
    return {rows, columns, band_shift, Divisor(columns), Divisor(rows % (1 << band_shift))};
  }

  [[nodiscard]] __host__ __device__ int count() const { return rows * columns; }

  // Tiles are numbered down each column of a band of rows, and then on to the next band.
  [[nodiscard]] __device__ TilePlace place(int tile) const {
    const int first_row = by_columns.quotient(tile) >> band_shift << band_shift;
    const int in_band = tile - first_row * columns;
    const int height = min(rows - first_row, 1 << band_shift);
    const int column =
        height < 1 << band_shift ? by_last_band.quotient(in_band) : in_band >> band_shift;
    return {first_row + in_band - column * height, column};
  }
};

inline int count_dies() {
  const int units = gemmlab::multiprocessors();
  const int units_a_die = gemmlab::device_arch() == "gfx950" ? 32 : 38;
  return units % units_a_die == 0 ? units / units_a_die : 1;
}

// MI300 deals blocks to its dies in turn, and each die has its own L2. This permutation gives
// each die one unbroken range of tiles.
__host__ __device__ inline int tile_for_die(int block, int blocks, int dies) {
  const int die = block % dies;
  const int longer_ranges = blocks % dies;
  return die * (blocks / dies) + (die < longer_ranges ? die : longer_ranges) + block / dies;
}

}  // namespace tiles
