// What the models share: how activities overlap, and the time of moving the matrices.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "card.hpp"

namespace models {

// Returns the time of two activities that overlap. It is a smooth maximum, so the shorter one still
// adds a little when they are close.
inline double overlapped(double one, double other) {
  return std::sqrt(std::sqrt(one * one * one * one + other * other * other * other));
}

// A or B, as one tile of C sees it.
struct OperandUse {
  double lines;       // in the whole operand
  double tile_lines;  // of those, in the tile
  bool k_is_inner;
  std::int64_t pitch;
};

inline std::array<OperandUse, 2> operand_uses(const gemmlab::LayoutShape& shape, int tile_rows,
                                              int tile_columns) {
  return {
      {{1.0 * shape.m, 1.0 * std::min(tile_rows, shape.m), !shape.layout.a_by_columns, shape.lda},
       {1.0 * shape.n, 1.0 * std::min(tile_columns, shape.n), shape.layout.b_by_columns,
        shape.ldb}}};
}

// Returns the cycles that it takes to move each matrix once. Memory is slower for short runs of
// neighbouring bytes. Where k is the inner dimension, the kernel reads runs of `bytes_along_k`.
inline double memory_cycles(const Card& card, const gemmlab::LayoutShape& shape, int tile_rows,
                            int tile_columns, double value_bytes, double bytes_along_k,
                            double blocks, int matrices = 1) {
  const MemoryConstants& c = card.constants.memory;
  double values = c.passes_over_c * shape.m * shape.n;
  for (const OperandUse& use : operand_uses(shape, tile_rows, tile_columns)) {
    const double run =
        use.k_is_inner ? bytes_along_k : std::max(128.0, use.tile_lines * value_bytes);
    values += use.lines * shape.k * (1 + c.bytes_lost_a_run / run);
  }
  const double bytes = matrices * values * value_bytes;
  const double idle = std::max(0.0, 1 - blocks / card.multiprocessors);
  return card.copying_cycles(bytes * bytes / (bytes + c.cached_bytes)) / c.share_of_copy_rate *
         (1 + idle * c.for_idle_share);
}

}  // namespace models
