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
inline constexpr int kPatchBlocks = kHasFloats<T> ? 4 : 3;  // on a multiprocessor

// One thread's part of a line, in one patch.
template <class T>
struct LinePart {
  using Value = gemmlab::PartOf<T>;
  static constexpr int kEntries = kValuesPerThread / kParts<T>;
  using Bytes = std::conditional_t<gemmlab::kIsComplex<T>, uint2, uint4>;  // one for each entry

  __device__ static int place() { return static_cast<int>(threadIdx.x % kThreadsPerLine); }

  __device__ LinePart(const Plan<T>& plan, int its_line, int its_k_patch)
      : line(its_line), k_patch(its_k_patch) {
    const int side = plan.side_of(line);
    const tiles::Lines<T>& lines = plan.sides[side];
    const int own = line - side * plan.lines_of_a();
    const int first = k_patch * kEntries * kThreadsPerLine + place();
    const int left = own < lines.count ? lines.length - first : 0;
    const T* from = lines.at(own, first);
    const std::int64_t step = kThreadsPerLine * lines.k_step();
#pragma unroll
    for (int i = 0; i < kEntries; ++i, from += step) {
      if constexpr (gemmlab::kIsComplex<T>) {
        using Both = std::conditional_t<kHasFloats<T>, float2, double2>;
        const Both both =
            i * kThreadsPerLine < left ? __ldg(reinterpret_cast<const Both*>(from)) : Both{};
        values[2 * i] = both.x;
        values[2 * i + 1] = both.y;
      } else {
        values[i] = i * kThreadsPerLine < left ? __ldg(from) : 0;
      }
    }
  }

  // Its place in a plane, as the line's `index`th patch. A thread's entries are not neighbours
  // along k, but A and B are shuffled alike, so the sums are the same.
  [[nodiscard]] __device__ Bytes* bytes_in(const Plan<T>& plan, int plane, unsigned index) const {
    const unsigned in_block = index % kParts<T> * kThreadsPerLine + place();
    uint4& chunk = plan.first_block(plane, line)[index / kParts<T>].chunk(
        line % kBlockSide, static_cast<int>(in_block / kParts<T>));
    return reinterpret_cast<Bytes*>(&chunk) + in_block % kParts<T>;
  }

  int line, k_patch;
  Value values[kValuesPerThread];  // 0 past an edge
};

// Calls visit(line, k_patch) for this thread's share.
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
