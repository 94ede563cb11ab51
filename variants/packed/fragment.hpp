// The variable-precision instructions vp.load, vp.mma4, vp.mma8, vp.mma16 and vp.store, which exist
// only in the GPGPU-Sim simulator, made of shuffles. 32 lanes share a 16 x 16 tile, and each holds
// 8 neighbouring entries of one row. A wave of 64 is two such warps.
#pragma once

#include <gemmlab/packed.hpp>

namespace vp {

inline constexpr int kWarp = 32;
inline constexpr int kSide = 16;
inline constexpr int kOwn = 8;

// With g = lane / 4, the row is {0, 8, 0, 8, 4, 12, 4, 12}[g] + lane % 4, and the first column is
// {0, 0, 8, 8, 0, 0, 8, 8}[g].
__host__ __device__ constexpr int row_of(int lane) {
  return lane % 4 + lane / 4 % 2 * 8 + lane / 16 * 4;
}
__host__ __device__ constexpr int first_column_of(int lane) { return lane & kOwn; }
__host__ __device__ constexpr int lane_of(int row, int column) {
  return row % 4 + row / 8 * 4 + (column & kOwn) + row / 4 % 2 * 16;
}
__device__ inline int this_lane() { return static_cast<int>(threadIdx.x) % kWarp; }

// A, C and D take 8 registers a lane, and B takes 1, 2 or 4.
template <int Bits = 32>
struct Fragment {
  unsigned registers[kOwn * Bits / 32];
};

// Where a tile is in its matrix, in entries, and how much of the matrix lies beyond its corner.
// Entries outside the matrix load as zeros, and are not stored.
struct Tile {
  std::int64_t corner, pitch;
  int rows = kSide, columns = kSide;

  [[nodiscard]] __device__ std::int64_t own_start() const {
    return corner + row_of(this_lane()) * pitch + first_column_of(this_lane());
  }
  [[nodiscard]] __device__ int own_count() const {
    return row_of(this_lane()) < rows ? columns - first_column_of(this_lane()) : 0;
  }
};

__device__ inline Fragment<> load(const int* matrix, const Tile& tile) {
  Fragment<> fragment;
#pragma unroll
  for (int i = 0; i < kOwn; ++i)
    fragment.registers[i] = i < tile.own_count() ? matrix[tile.own_start() + i] : 0;
  return fragment;
}

template <int Bits>
__device__ inline Fragment<Bits> load_packed(const unsigned* words, const Tile& tile) {
  constexpr int kPerWord = 32 / Bits;
  const std::int64_t start = tile.own_start();
  Fragment<Bits> fragment{};
  if (start % kPerWord == 0 && tile.own_count() >= kOwn) {
#pragma unroll
    for (int i = 0; i < kOwn / kPerWord; ++i) fragment.registers[i] = words[start / kPerWord + i];
    return fragment;
  }
#pragma unroll
  for (int i = 0; i < kOwn; ++i) {
    if (i >= tile.own_count()) continue;
    const int first = static_cast<int>((start + i) % kPerWord) * Bits;
    fragment.registers[i / kPerWord] |=
        gemmlab::field_of(words[(start + i) / kPerWord], first, Bits, false) << i % kPerWord * Bits;
  }
  return fragment;
}

// Returns A * B + C, modulo 2^32.
template <int Bits, bool Signed = false>
__device__ inline Fragment<> mma(const Fragment<>& a, const Fragment<Bits>& b, Fragment<> c) {
  constexpr int kPerWord = 32 / Bits;
  const int column = first_column_of(this_lane());
#pragma unroll
  for (int step = 0; step < kSide; ++step) {
    const unsigned left =
        __shfl(a.registers[step % kOwn], lane_of(row_of(this_lane()), step), kWarp);
#pragma unroll
    for (int r = 0; r < kOwn / kPerWord; ++r) {
      const unsigned word = __shfl(b.registers[r], lane_of(step, column), kWarp);
#pragma unroll
      for (int i = 0; i < kPerWord; ++i)
        c.registers[r * kPerWord + i] += left * gemmlab::field_of(word, i * Bits, Bits, Signed);
    }
  }
  return c;
}

__device__ inline void store(int* matrix, const Tile& tile, const Fragment<>& fragment) {
#pragma unroll
  for (int i = 0; i < kOwn; ++i) {
    if (i < tile.own_count())
      matrix[tile.own_start() + i] = static_cast<int>(fragment.registers[i]);
  }
}

}  // namespace vp
