// The one header that a gemm variant needs.
#pragma once

#include <algorithm>
#include <gemmlab/epilogue.hpp>
#include <gemmlab/operands.hpp>
#include <gemmlab/variant.hpp>

namespace gemmlab {

inline constexpr unsigned kMostGridRows = 65535;

// The grid with one block for each tile.x columns and tile.y rows of C.
inline dim3 cover(const Shape& shape, dim3 tile) {
  if (tile.x == 0 || tile.y == 0) throw Declined("a tile needs at least one row and one column");
  const dim3 grid(ceil_div<unsigned>(shape.n, tile.x), ceil_div<unsigned>(shape.m, tile.y));
  if (grid.y > kMostGridRows) throw Declined("m needs more than 65535 rows of blocks");
  return grid;
}

// The same product for `count` of its rows.
template <class T, class Out, class Layout>
Gemm<T, Out, Layout> rows_of(Gemm<T, Out, Layout> g, std::int64_t first, int count) {
  g.m = count;
  g.a = &g.a_at(first, 0);
  g.c = &g.c_at(first, 0);
  return g;
}

inline Packed rows_of(Packed p, std::int64_t first, int count) {
  p.m = count;
  p.a += first * p.lda;
  p.c += first * p.ldc;
  p.d += first * p.ldc;
  return p;
}

// Launches `kernel` with one block for each tile of C. A matrix that is too tall for one grid
// is done in bands of rows.
template <class Operands>
Launch<Operands> tiled_launch(void (*kernel)(Operands), dim3 block, dim3 tile,
                              std::size_t shared_bytes = 0) {
  if (tile.x == 0 || tile.y == 0) throw Declined("a tile needs at least one row and one column");
  if (shared_bytes > 0) allow_dynamic_shared(kernel, shared_bytes);
  return {[=](const Operands& g, hipStream_t stream) {
    const std::int64_t band_rows = std::int64_t{kMostGridRows} * tile.y;
    for (std::int64_t first = 0; first < g.m; first += band_rows) {
      const Operands band =
          rows_of(g, first, static_cast<int>(std::min<std::int64_t>(band_rows, g.m - first)));
      const dim3 grid(ceil_div<unsigned>(g.n, tile.x), ceil_div<unsigned>(band.m, tile.y));
      hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, band);
    }
  }};
}

// Stores alpha * sum + beta * C. At beta = 0, C may hold anything, so it is not read.
template <class T, class Out, class Layout>
__device__ inline void store_result(const Gemm<T, Out, Layout>& g, int row, int column,
                                    SumOf<T> sum) {
  Epilogue<SumOf<T>>::of(g)(sum, g.c_at(row, column));
}

}  // namespace gemmlab
