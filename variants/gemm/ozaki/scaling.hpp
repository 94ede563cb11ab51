// The scheme's first step scales each row of A and column of B by a power of two, chosen from its
// norm.
//
// A and B are read only once. A block keeps its patch of 32 lines by 128 values in registers, adds
// its part to each line's norm, and waits until the blocks with the rest of those lines have too.
#pragma once

#include <optional>

#include "plan.hpp"

namespace ozaki {

// Eight neighbouring threads share a line and take every eighth value, which reads whole 32-byte
// sectors in either order.
inline constexpr int kLinesPerBlock = 32;
inline constexpr int kThreadsPerLine = 8;
inline constexpr int kLineThreads = kLinesPerBlock * kThreadsPerLine;
inline constexpr int kValuesPerThread = kBlockSide / kThreadsPerLine;

__device__ inline double power_of_two(int exponent) {
  return __hiloint2double((1023 + exponent) << 20, 0);
}

template <class Number>
__device__ inline Number sum_over_line(Number own) {
#pragma unroll
  for (int other = 1; other < kThreadsPerLine; other *= 2) own += __shfl_xor_sync(~0U, own, other);
  return own;
}

// A thread's part of a patch. The patches of the same lines are numbered together.
template <class T>
struct LinePart {
  __device__ LinePart(const Plan<T>& plan, int patch)
      : k_block(plan.by_k_blocks.remainder(patch)),
        number(static_cast<int>(plan.by_k_blocks.quotient(patch) * kLinesPerBlock +
                                threadIdx.x / kThreadsPerLine)),
        is_of_b(number >= plan.sides[0].padded_count),
        side(plan.sides[is_of_b ? 1 : 0]),
        line(is_of_b ? number - plan.sides[0].padded_count : number) {
    const int first = k_block * kBlockSide + place;
    const int left = line < side.lines.count ? side.lines.length - first : 0;
    const T* from = side.lines.at(line, first);
    const std::int64_t step = kThreadsPerLine * side.lines.k_step();
#pragma unroll
    for (int i = 0; i < kValuesPerThread; ++i, from += step)
      values[i] = i * kThreadsPerLine < left ? __ldg(from) : 0;
  }

  int place = static_cast<int>(threadIdx.x % kThreadsPerLine);
  int k_block;
  int number;  // of the line, among those of A and then B
  bool is_of_b;
  const Side<T>& side;
  int line;
  T values[kValuesPerThread];  // 0 past an edge
};

struct Norm {
  double squared;
  int nonzeros;
};

template <class T>
__device__ inline void add_to_norm(const LinePart<T>& part, LineTally& tally) {
  Norm own{};
#pragma unroll
  for (const double value : part.values) {
    own.squared = fma(value, value, own.squared);
    own.nonzeros += value != 0 ? 1 : 0;
  }
  own = {sum_over_line(own.squared), sum_over_line(own.nonzeros)};
  if (part.place == 0) {
    atomicAdd(&tally.squared_norm, own.squared);
    hopper::add_and_release(tally.blocks_and_nonzeros, LineTally::kOneBlock + own.nonzeros);
  }
}

// Gives nothing if `stop` says that the other blocks have stopped. The wait has a limit, in case
// other work on the card keeps some of them from starting. The native kernel then takes over.
template <class T, class Stop>
__device__ inline std::optional<Norm> wait_for_norm(const Plan<T>& plan, const LineTally& tally,
                                                    Stop stop) {
  constexpr int kMostPolls = 100'000;
  constexpr int kPollsForAStop = 32;  // all warps read the same flags, so they must do it rarely
  int seen = 0;
  for (int polls = 0; __any_sync(~0U, seen / LineTally::kOneBlock < plan.k_blocks); ++polls) {
    if (polls == kMostPolls) plan.findings.flags->gave_up = 1;
    if ((polls + 1) % kPollsForAStop == 0 && __any_sync(~0U, stop())) return {};
    seen = hopper::load_and_acquire(tally.blocks_and_nonzeros);
  }
  return Norm{__ldcg(&tally.squared_norm), seen % LineTally::kOneBlock};
}

// Returns the largest shift that keeps the squared norm within its limit.
__device__ inline int shift_for(const Norm& norm, double most_squared_norm) {
  const auto bits = [](double value) { return __double_as_longlong(value); };
  // Subtracting the bits of two positive doubles and shifting by 52 gives log2 of their ratio,
  // rounded down. One more bit halves it, because the norms are squared.
  return norm.nonzeros == 0
             ? 0
             : static_cast<int>((bits(most_squared_norm) - bits(norm.squared)) >> 53);
}

__global__ void matmul_ozaki_clear(uint4* words, int count) {
  hopper::let_next_kernel_start();
  const auto index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index < count) words[index] = {};
}

}  // namespace ozaki
