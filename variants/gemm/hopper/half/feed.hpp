// How TMA brings one operand into a slice of a stage.
#pragma once

#include "../instructions.hpp"
#include "../tensor_map.hpp"
#include "tiling.hpp"

namespace wgmma {

inline constexpr int kLineBytes = 2 * kDepth;
// L2 holds only about half its size, because each of its two halves keeps its own copy of the data.
inline constexpr double kCachedBytes = 24 << 20;

// A box is the rectangle that one copy moves. Where k is the inner dimension, the tile's lines are
// one box. Otherwise each square of 64 lines is one. If two blocks share an operand, each fetches
// half of the box for both.
struct Feed {
  int box_rows;
  unsigned slice_bytes;
  bool k_is_inner, is_shared;
  // A large operand that is not read again later should not push other data out of L2.
  bool is_streamed;

  // `matrices` is how many different ones the operand has.
  template <class T>
  static Feed of(const tiles::Lines<T>& lines, int matrices, int tile_lines, bool is_shared,
                 int other_lines) {
    const int halves = is_shared ? 2 : 1;
    // A short operand fills only part of the slice. The other lines keep old values, which is
    // harmless because their sums are never stored.
    if (lines.k_is_inner)
      tile_lines = gemmlab::round_up(std::min(lines.count, tile_lines), 8 * halves);
    const int box_rows = (lines.k_is_inner ? tile_lines : kDepth) / halves;
    return {box_rows, static_cast<unsigned>(tile_lines * kLineBytes), lines.k_is_inner, is_shared,
            other_lines <= 256 &&
                1.0 * matrices * lines.count * lines.length * sizeof(T) > kCachedBytes / 2};
  }

  // `KIsInner` tells the compiler that it is.
  template <bool KIsInner, int Lines>
  __device__ void fetch(unsigned char (&to)[Lines][kLineBytes], const CUtensorMap& map, int matrix,
                        int line0, int k0, int rank, hopper::Barrier& landed) const {
    const bool along_k = KIsInner || k_is_inner;
    const int first_row = is_shared ? rank * box_rows : 0;
#pragma unroll 1
    for (int line = 0; line < (along_k ? 1 : Lines); line += kDepth) {
      const hopper::Corner at{matrix, (along_k ? line0 : k0) + first_row,
                              along_k ? k0 : line0 + line};
      if (is_shared) {
        hopper::multicast_box(to[line + first_row], map, at, landed, 0b11, is_streamed);
      } else {
        hopper::copy_box(to[line], map, at, landed, is_streamed);
      }
    }
  }
};

}  // namespace wgmma
