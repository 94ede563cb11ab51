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
template <detail::IsGemm Operands>
Operands rows_of(Operands g, std::int64_t first, int count) {
  g.m = count;
  g.a = &g.a_at(first, 0);
  g.c = &g.c_at(first, 0);
  if constexpr (IsScaled<Operands>) g.scale_a.start = g.scale_a.place_of(first, 0);
  if constexpr (IsFused<Operands>) g.bias.advance(first * g.bias.row_stride);
  return g;
}

inline Packed rows_of(Packed p, std::int64_t first, int count) {
  p.m = count;
  p.a += first * p.lda;
  p.c += first * p.ldc;
  p.d += first * p.ldc;
  return p;
}

// Calls use(part, count) for parts of a batch that each fit along one side of a grid.
template <class Operands, class Use>
void in_parts_of_batch(const Operands& g, Use use) {
  if constexpr (IsBatched<Operands>) {
    for (std::int64_t first = 0; first < g.batch_count; first += kMostGridRows) {
      const auto count =
          static_cast<int>(std::min<std::int64_t>(kMostGridRows, g.batch_count - first));
      use(Operands{g.matrix(first), count, g.stride_a, g.stride_b, g.stride_c}, count);
    }
  } else {
    use(g, 1);
  }
}

// Launches `kernel` with one block for each tile of C, and blockIdx.z for the matrix of a batch.
// What is too large for one grid is done in parts.
template <class Operands>
Launch<Operands> tiled_launch(void (*kernel)(Operands), dim3 block, dim3 tile,
                              std::size_t shared_bytes = 0) {
  if (tile.x == 0 || tile.y == 0) throw Declined("a tile needs at least one row and one column");
  if (shared_bytes > 0) allow_dynamic_shared(kernel, shared_bytes);
  return {[=](const Operands& whole, hipStream_t stream) {
    in_parts_of_batch(whole, [&](const Operands& g, int matrices) {
      // A band must not start within a block of scales.
      constexpr std::int64_t kGridRows =
          IsScaled<Operands> ? kMostGridRows / Scales::kBlock * Scales::kBlock : kMostGridRows;
      const std::int64_t band_rows = kGridRows * tile.y;
      for (std::int64_t first = 0; first < g.m; first += band_rows) {
        const Operands band =
            rows_of(g, first, static_cast<int>(std::min<std::int64_t>(band_rows, g.m - first)));
        const dim3 grid(ceil_div<unsigned>(g.n, tile.x), ceil_div<unsigned>(band.m, tile.y),
                        matrices);
        hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, band);
      }
    });
  }};
}

// Stores alpha * sum + beta * C, with the bias and the activation of Fused operands. At beta = 0, C
// may hold anything, so it is not read.
template <class Operands>
__device__ inline void store_result(const Operands& g, int row, int column,
                                    decltype(Operands::alpha) sum) {
  EpilogueOf<Operands>::of(g)(sum, g.c_at(row, column), row, column);
}

}  // namespace gemmlab
