// How many moduli a shape takes, what the guard demands of the data, and where everything lies.
//
// THE GUARD. Row i of A is scaled by 2^s and column j of B by 2^t, to norms of at most R, and
// both are rounded to integers a' and b'. Everything after that is exact, but for the last
// roundings. So, in scaled units, the error of an entry is at most
//     E = (|a|_1 + |b|_1) / 2 + k / 4  <=  sqrt(k) R + k / 4.
// The verdict allows (k + 2) u |a|.|b|, of which the last roundings, alpha and beta take 5u. If at
// most k / 3 entries of the row are under a level L in size, and the same holds for the column,
// then at least k / 3 terms have both factors over it, and |a|.|b| >= (k / 3) L^2. So
//     L^2 = E / ((k - 3) u k / 3)
// makes the verdict's bound hold. The test is one count for each row and column.
#pragma once

#include <gemmlab/gemm.hpp>

#include "../tiles/byte_block.hpp"
#include "moduli.hpp"

namespace ozaki {

inline constexpr int kBlockSide = tiles::ByteBlock::kSide;
inline constexpr int kTileSide = 256;     // of C, for a cluster of two blocks
inline constexpr int kNormSpan = 1024;    // values of k for one partial norm
inline constexpr int kShallowest = 32;    // below this the verdict's bound leaves too little room
inline constexpr int kDeepest = 131'071;  // past this a sum of byte products can overflow 32 bits

// sum(x^2) = 4^exponent * scaled_sum. All its arithmetic is relative to the largest value, so it
// cannot overflow, and scaling the data by a power of two changes only `exponent`.
struct Norm {
  int exponent;
  double scaled_sum;
};

// The rows of A, or the columns of B.
struct Lines {
  const double* values;
  std::int64_t line_step, k_step;
  int count, padded_count;
  Norm* partial_norms;  // [span][line]
  int* shifts;
  int* small_counts;
  tiles::ByteBlock* residues;  // [modulus][block of lines][block of k]
};

struct Plan {
  Basis basis;
  Lines sides[2];
  int k, k_blocks, norm_spans;
  double guard_level;
  uint4* digits;  // the y_l of each entry of C, in the order of the threads that make them
  int* gave_up;   // set when the data need the native kernel
};

// Fourteen match the error of a plain FP64 sum over k. A short k leaves the guard less room, and a
// library splits k when C is small, which makes its own error smaller.
inline int moduli_for(const gemmlab::Shape& shape) {
  return shape.k < 1024 || 1.0 * shape.m * shape.n < 2048.0 * 2048 ? 15 : 14;
}

inline double guard_level(const Basis& basis, double k) {
  const double error = std::sqrt(k * basis.most_squared_norm) * (1 + 0x1p-20) + k / 4;
  return std::sqrt(error / ((k - 3) * 0x1p-53 * k / 3)) * (1 + 0x1p-20);
}

// Lays the plan out from `base`, and returns the bytes that it takes.
inline std::size_t lay_out(Plan& plan, const gemmlab::Shape& shape, std::uintptr_t base) {
  std::size_t used = 0;
  const auto take = [&]<class T>(T*& pointer, std::size_t count) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the first pass has no memory
    pointer = reinterpret_cast<T*>(base + used);
    used += gemmlab::round_up(count * sizeof(T), 1024);
  };
  plan.k = shape.k;
  plan.k_blocks = gemmlab::ceil_div(shape.k, kBlockSide);
  plan.norm_spans = gemmlab::ceil_div(shape.k, kNormSpan);
  plan.guard_level = guard_level(plan.basis, shape.k);
  plan.sides[0] = {nullptr, shape.lda, 1,  shape.m, gemmlab::round_up(shape.m, kTileSide),
                   {},      {},        {}, {}};
  plan.sides[1] = {nullptr, 1,  shape.ldb, shape.n, gemmlab::round_up(shape.n, kTileSide),
                   {},      {}, {},        {}};
  take(plan.gave_up, 1);
  for (Lines& side : plan.sides) {
    const std::size_t lines = side.padded_count;
    take(side.partial_norms, lines * plan.norm_spans);
    take(side.shifts, lines);
    take(side.small_counts, lines);
    take(side.residues, lines / kBlockSide * plan.k_blocks * plan.basis.count);
  }
  take(plan.digits, std::size_t{1} * plan.sides[0].padded_count * plan.sides[1].padded_count /
                        sizeof(uint4) * plan.basis.count);
  return used;
}

}  // namespace ozaki
