// How the threads of a block read a patch of A or B.
#pragma once

#include "plan.hpp"

namespace ozaki {

// Eight neighbouring threads share a line and take every eighth value, which reads whole 32-byte
// sectors in either order.
inline constexpr int kThreadsPerLine = 8;
inline constexpr int kPatchThreads = kPatchLines * kThreadsPerLine;
inline constexpr int kValuesPerThread = kPatchDepth / kThreadsPerLine;

template <class T>
inline constexpr int kPatchBlocks = gemmlab::if_double_else_float<T>(3, 4);  // on a multiprocessor

// One thread's part of a line, in one block of k.
template <class T>
struct LinePart {
  __device__ static int place() { return static_cast<int>(threadIdx.x % kThreadsPerLine); }

  __device__ LinePart(const Plan<T>& plan, int its_line, int its_k_block)
      : line(its_line), k_block(its_k_block) {
    const int side = plan.side_of(line);
    const tiles::Lines<T>& lines = plan.sides[side];
    const int own = line - side * plan.lines_of_a();
    const int first = k_block * kPatchDepth + place();
    const int left = own < lines.count ? lines.length - first : 0;
    const T* from = lines.at(own, first);
    const std::int64_t step = kThreadsPerLine * lines.k_step();
#pragma unroll
    for (int i = 0; i < kValuesPerThread; ++i, from += step)
      values[i] = i * kThreadsPerLine < left ? __ldg(from) : 0;
  }

  // Its place in a block of a plane. A thread's 16 values are not neighbours along k, but A and B
  // are shuffled alike, so the sums are the same.
  [[nodiscard]] __device__ uint4* chunk_in(const Plan<T>& plan, int plane, int block) const {
    return &plan.first_block(plane, line)[block].chunk(line % kBlockSide, place());
  }

  int line, k_block;
  T values[kValuesPerThread];  // 0 past an edge
};

// Calls visit(line, k_block) for this thread's share.
template <class Visit>
__device__ inline void for_each_patch(const Patches& patches, Visit visit) {
#pragma unroll 1
  for (auto patch = static_cast<int>(blockIdx.x); patch < patches.count;
       patch += static_cast<int>(gridDim.x)) {
    visit(patches.by_those_of_a_line.quotient(patch) * kPatchLines +
              static_cast<int>(threadIdx.x / kThreadsPerLine),
          patches.by_those_of_a_line.remainder(patch) * patches.stride);
  }
}

// Each lane ends with the same sum over its group of `Lanes` neighbours.
template <int Lanes, class Sums>
__device__ inline void add_across_lanes(Sums& own) {
#pragma unroll
  for (int other = 1; other < Lanes; other *= 2) {
    auto words = std::bit_cast<std::array<int, sizeof own / sizeof(int)>>(own);
#pragma unroll
    for (int& word : words) word = __shfl_xor_sync(~0U, word, other);
    own.add(std::bit_cast<Sums>(words));
  }
}

}  // namespace ozaki
