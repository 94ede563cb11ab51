// Exact 32-bit products from INT8 matrix units.
//
// Modulo 2^32, any x is a sum of four terms x_i 2^(8i). The limbs x_i are the signed bytes of
// (x + 0x80808080) ^ 0x80808080. Products of limbs with i + j >= 4 vanish, which leaves
//     A B = S_0 + 2^8 (S_1 + 2^8 (S_2 + 2^8 S_3)),   where S_d sums A_i B_j over i + j = d.
// That is ten byte products for a B of four limbs, seven for two and four for one. Horner's rule
// needs one set of sums, and they may wrap at any time.
//
// Fewer signed bytes do not span a packed B's range: two reach from -32896 to 32639. So an offset
// is taken from every entry of B, and offset * (the sum of A's row) is added to each result.
#pragma once

#include <gemmlab/epilogue.hpp>

#include "../../tiles/byte_block.hpp"
#include "../../tiles/tile_order.hpp"

namespace limbs {

using tiles::ByteBlock;

inline constexpr int kLimbsOfA = 4;

// The limbs of the rows of A, or of the columns of B, padded with zeros to whole tiles.
struct Side {
  ByteBlock* blocks;
  int line_blocks, k_blocks;

  [[nodiscard]] __host__ __device__ std::size_t blocks_a_limb() const {
    return static_cast<std::size_t>(line_blocks) * k_blocks;
  }
  [[nodiscard]] __device__ ByteBlock* first(int limb, int line_block) const {
    return blocks + limb * blocks_a_limb() + static_cast<std::size_t>(line_block) * k_blocks;
  }
};

// result = alpha * A * B + beta * addend. `result` and `addend` may be the same matrix.
struct Output {
  int m, n;
  gemmlab::Epilogue<unsigned> epilogue;
  const unsigned* addend;
  unsigned* result;
  std::int64_t pitch;
};

struct Plan {
  Side a, b;
  tiles::TileGrid grid;
  unsigned b_offset;
  unsigned* row_sums;  // of A; only kept if there is an offset
  Output output;
};

// How many products make S_d. They are A_(d - j) B_j for j from 0.
template <int LimbsOfB>
__device__ constexpr int products_in(int d) {
  return d < LimbsOfB ? d + 1 : LimbsOfB;
}

// Finishes `Count` entries of one row. `column(i)` and `sum(i)` describe them. All loads come
// before all stores, since the compiler must assume that a store changes the next addend.
template <int Count, class Column, class Sum>
__device__ inline void store_row(const Plan& plan, int row, Column column, Sum sum) {
  const Output& out = plan.output;
  if (row >= out.m) return;
  const unsigned correction = plan.b_offset != 0 ? plan.b_offset * plan.row_sums[row] : 0;
  unsigned addends[Count];
#pragma unroll
  for (int i = 0; i < Count; ++i)
    addends[i] =
        out.epilogue.reads_c() && column(i) < out.n ? out.addend[row * out.pitch + column(i)] : 0;
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    if (column(i) >= out.n) continue;
    out.epilogue(static_cast<unsigned>(sum(i)) + correction, addends[i]);
    out.result[row * out.pitch + column(i)] = addends[i];
  }
}

}  // namespace limbs
