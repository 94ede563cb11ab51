// Step one: a power of two for each row of A and column of B, from its norm.
#pragma once

#include "plan.hpp"

namespace ozaki {

// A block takes 32 lines. Eight neighbouring threads share a line and take every eighth value,
// which reads whole 32-byte sectors from A and from B alike.
inline constexpr int kLinesPerBlock = 32;
inline constexpr int kThreadsPerLine = 8;
inline constexpr int kLineThreads = kLinesPerBlock * kThreadsPerLine;
inline constexpr int kValuesPerThread = kBlockSide / kThreadsPerLine;

inline constexpr int kNoExponent = -5000;  // of zero, and of a line of zeros

__device__ inline int exponent_field(double value) { return __double2hiint(value) >> 20 & 0x7FF; }

// value * 2^shift for a normal value, and 0 if that is too small to matter.
__device__ inline double shifted(double value, int shift) {
  const int field = exponent_field(value);
  return field == 0 || field + shift < 700
             ? 0
             : __hiloint2double(__double2hiint(value) + shift * (1 << 20), __double2loint(value));
}

__device__ inline Norm merged(const Norm& a, const Norm& b) {
  const int exponent = max(a.exponent, b.exponent);
  return {exponent, shifted(a.scaled_sum, 2 * (a.exponent - exponent)) +
                        shifted(b.scaled_sum, 2 * (b.exponent - exponent))};
}

// This thread's values from one block of k. Past an edge they are 0.
__device__ inline void load_values(const Lines& side, int line, int k0, int k,
                                   double (&values)[kValuesPerThread]) {
  const int first = k0 + static_cast<int>(threadIdx.x) % kThreadsPerLine;
  const double* from = side.values + line * side.line_step + first * side.k_step;
#pragma unroll
  for (int i = 0; i < kValuesPerThread; ++i) {
    values[i] = line < side.count && first + i * kThreadsPerLine < k
                    ? __ldg(from + i * kThreadsPerLine * side.k_step)
                    : 0;
  }
}

// blockIdx.x counts the groups of lines of A, and then those of B.
__device__ inline const Lines& side_of(const Plan& plan, int& line) {
  const bool is_b = line >= plan.sides[0].padded_count;
  if (is_b) line -= plan.sides[0].padded_count;
  return plan.sides[is_b ? 1 : 0];
}

__global__ void __launch_bounds__(kLineThreads)
    matmul_ozaki_norms(const __grid_constant__ Plan plan) {
  int line = static_cast<int>(blockIdx.x * kLinesPerBlock + threadIdx.x / kThreadsPerLine);
  const Lines& side = side_of(plan, line);
  const int first = static_cast<int>(blockIdx.y) * kNormSpan;
  Norm norm{kNoExponent, 0};
  bool unusual = false;
  for (int k0 = first; k0 < min(plan.k, first + kNormSpan); k0 += kBlockSide) {
    double values[kValuesPerThread];
    load_values(side, line, k0, plan.k, values);
    Norm part{kNoExponent, 0};
#pragma unroll
    for (const double value : values) {
      const int field = exponent_field(value);
      unusual |= field == 0x7FF || (field == 0 && value != 0);  // NaN, infinite or subnormal
      if (field != 0) part.exponent = max(part.exponent, field - 1023);
    }
#pragma unroll
    for (const double value : values)
      part.scaled_sum =
          fma(shifted(value, -part.exponent), shifted(value, -part.exponent), part.scaled_sum);
    norm = merged(norm, part);
  }
  for (int other = 1; other < kThreadsPerLine; other *= 2) {
    norm = merged(norm, {__shfl_xor_sync(~0U, norm.exponent, other),
                         __shfl_xor_sync(~0U, norm.scaled_sum, other)});
  }
  if (threadIdx.x % kThreadsPerLine == 0)
    side.partial_norms[std::size_t{blockIdx.y} * side.padded_count + line] = norm;
  if (unusual) *plan.gave_up = 1;
}

// The largest shift that keeps the squared norm within its limit.
__global__ void matmul_ozaki_shifts(const __grid_constant__ Plan plan) {
  int line = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const Lines& side = side_of(plan, line);
  Norm norm{kNoExponent, 0};
  for (std::size_t span = 0; span < static_cast<std::size_t>(plan.norm_spans); ++span)
    norm = merged(norm, side.partial_norms[span * side.padded_count + line]);
  const int room = exponent_field(plan.basis.most_squared_norm / norm.scaled_sum) - 1023;
  side.shifts[line] = norm.exponent == kNoExponent ? kNoExponent : room / 2 - norm.exponent;
  side.small_counts[line] = 0;
}

}  // namespace ozaki
