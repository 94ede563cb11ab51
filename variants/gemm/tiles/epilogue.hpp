// Writes a warp's sums to C.
#pragma once

#include <gemmlab/instructions/wide_store.hpp>

#include "packet.hpp"

namespace tiles {

// Stores two neighbouring entries, the first in an even column, as far as they exist.
__device__ inline void store_pair(const gemmlab::Gemm<double>& g, int row, int column, double first,
                                  double second) {
  if (row >= g.m) return;
  if (g.beta == 0 && g.ldc % 2 == 0 && column + 1 < g.n) {
    gemmlab::store_two(g.c + row * g.ldc + column, g.alpha * first, g.alpha * second);
    return;
  }
  if (column < g.n) gemmlab::store_result(g, row, column, first);
  if (column + 1 < g.n) gemmlab::store_result(g, row, column + 1, second);
}

template <template <int, int> class Tile, int Rows, int Columns>
__device__ inline void store_tile(const gemmlab::Gemm<double>& g, const Tile<Rows, Columns>& tile,
                                  int row0, int column0) {
  // One test for the whole tile, so that the usual case is nothing but 16-byte stores.
  if (g.beta == 0 && g.ldc % 2 == 0 && Rows <= g.m - row0 && Columns <= g.n - column0) {
    const std::int64_t pitch = g.ldc;
    const double alpha = g.alpha;
    double* corner = g.c + row0 * pitch + column0;
    tile.for_each_pair([&](int row, int column, double first, double second) {
      gemmlab::store_two(corner + row * pitch + column, alpha * first, alpha * second);
    });
  } else {
    tile.for_each_pair([&](int row, int column, double first, double second) {
      store_pair(g, row0 + row, column0 + column, first, second);
    });
  }
}

}  // namespace tiles
