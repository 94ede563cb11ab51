// What the models of a kernel's time share. Times are in cycles of a multiprocessor, and the
// constants are fitted to an H100. Beta is not known when a kernel is chosen, so reading C counts
// at half its cost.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <gemmlab/gemm.hpp>

namespace tiles {

// Returns the time of two activities that overlap. It is a smooth maximum, so the shorter one still
// adds a little when they are close.
inline double overlapped(double one, double other) {
  return std::sqrt(std::hypot(one * one, other * other));
}

// Lists the tiles for a message, as in "128x128, 128x64".
template <class Tiles>
std::string listed_tiles(const Tiles& choices) {
  std::string text;
  for (const auto& tile : choices)
    text +=
        (text.empty() ? "" : ", ") + std::to_string(tile.rows) + "x" + std::to_string(tile.columns);
  return text;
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

inline constexpr double kMemoryBytesACycle = 1470;

inline double writing_cycles(const gemmlab::Shape& shape, double value_bytes) {
  return value_bytes * shape.m * shape.n / kMemoryBytesACycle;
}

// Returns the cycles that it takes to move each matrix once. Memory is slower for short runs of
// neighbouring bytes. Where k is the inner dimension, the kernel reads runs of `bytes_along_k`.
inline double memory_cycles(const gemmlab::LayoutShape& shape, int tile_rows, int tile_columns,
                            double value_bytes, double bytes_along_k) {
  constexpr double kBytesLostARun = 18;
  double values = 0;
  for (const OperandUse& use : operand_uses(shape, tile_rows, tile_columns)) {
    const double run =
        use.k_is_inner ? bytes_along_k : std::max(128.0, use.tile_lines * value_bytes);
    values += use.lines * shape.k * (1 + kBytesLostARun / run);
  }
  return values * value_bytes / kMemoryBytesACycle + 1.5 * writing_cycles(shape, value_bytes);
}

}  // namespace tiles
