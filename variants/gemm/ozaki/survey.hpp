// The scheme's first step reads A and B for what the guard needs to know of each line.
//
// A cluster takes a few whole lines. The hardware runs its blocks together, so they can wait for
// each other whatever else the card is doing, and their sums have a fixed order. If the lines are
// usual, it goes straight on to make their residues, while they are still on the chip.
// Once any line is unusual that work may be in vain, so later clusters leave it to the next
// step. Both steps make the same residues, so the result does not depend on who hears of that in
// time.
#pragma once

#include "exchange.hpp"
#include "residues.hpp"

namespace ozaki {

// A block does best with at least two turns along k. A cluster needs two blocks for their
// exchange, and a part of a card may have no room for more.
inline unsigned blocks_of_a_survey(int k_patches) {
  const bool has_whole_card = gemmlab::multiprocessors() ==
                              gemmlab::device_attribute(hipDeviceAttributeMultiprocessorCount);
  return std::clamp<unsigned>(std::bit_floor<unsigned>(gemmlab::ceil_div(k_patches, 4)), 2,
                              has_whole_card ? kThreadsPerLine : 2);
}

// The tiles of B and of A take turns, so that unusual data in either are met early. Each starts
// from its end, as L2 is likeliest to hold what a program has written last.
template <class T>
__device__ inline int first_line_of(const Plan<T>& plan, int cluster) {
  constexpr int kClustersATile = kTileSide / kSurveyedLines;
  const int turn = cluster / kClustersATile;
  const int fewer = min(plan.grid.rows, plan.grid.columns);
  const bool is_of_b = turn < 2 * fewer ? turn % 2 == 0 : plan.grid.columns > fewer;
  const int tiles_done = turn < 2 * fewer ? turn / 2 : turn - fewer;
  return (is_of_b ? plan.lines() : plan.lines_of_a()) - tiles_done * kTileSide -
         (cluster % kClustersATile + 1) * kSurveyedLines;
}

// Asks L2 for what a block reads in one turn. Each thread takes 16 values that are neighbours in
// memory.
template <class T>
__device__ inline void prefetch_turn(const Plan<T>& plan, int first_line, int k_patch) {
  const int side = plan.side_of(first_line);
  const tiles::Lines<T>& lines = plan.sides[side];
  const auto thread = static_cast<int>(threadIdx.x);
  constexpr int kEntries = LinePart<T>::kEntries;
#pragma unroll
  for (int i = 0; i < kEntries; i += 64 / sizeof(T)) {
    const int line = first_line - side * plan.lines_of_a() +
                     (lines.k_is_inner ? thread / 16 : thread % kParts<T> * kEntries + i);
    const int at = k_patch * kEntries * kThreadsPerLine +
                   (lines.k_is_inner ? thread % 16 * kEntries + i : thread / kParts<T>);
    if (line < lines.count && at < lines.length) hopper::prefetch_to_l2(lines.at(line, at));
  }
}

template <class T>
__global__ void __launch_bounds__(kPatchThreads, kPatchBlocks<T>)
    matmul_ozaki_survey(const __grid_constant__ Plan<T> plan, unsigned blocks) {
  using Value = LinePart<T>::Value;
  constexpr int kUsualWords = sizeof(Value) / sizeof(unsigned);
  __shared__ Exchange exchange;
  __shared__ Value kept[kValuesPerThread][kPatchThreads];  // of the turn before the latest
  exchange.open(blocks);
  hopper::let_next_kernel_start();
  if (blockIdx.x == 0 && threadIdx.x == 0) plan.findings->finished_blocks = 0;
  const unsigned rank = blockIdx.x % blocks;
  const unsigned row = threadIdx.x / kThreadsPerLine;
  const int line = first_line_of(plan, static_cast<int>(blockIdx.x / blocks)) +
                   static_cast<int>(row % kSurveyedLines);
  const auto first_patch = static_cast<int>(2 * rank + row / kSurveyedLines);
  const auto step = static_cast<int>(2 * blocks);

  LinePart<T> part(plan, line, first_patch);
  bool has_heard = false;
  if (rank == 0 && threadIdx.x < 32)
    has_heard = __any_sync(~0U, __ldcg(&plan.findings->unusual) == Findings::kMet) != 0;
  hopper::wait_for_cluster();
  LineSums sums;
#pragma unroll 1
  while (true) {
    prefetch_turn(plan, line & -kSurveyedLines, (part.k_patch & -2) + step);
#pragma unroll
    for (const Value value : part.values) sums.add(value);
    if (part.k_patch + step >= plan.k_patches) break;
#pragma unroll
    for (int i = 0; i < kValuesPerThread; ++i) kept[i][threadIdx.x] = part.values[i];
    part = {plan, line, part.k_patch + step};
  }
  sums = exchange.share(sums, has_heard, rank, blocks);

  const bool is_usual = plan.usual_lines.include(sums);
  const bool converts = __all_sync(~0U, is_usual && !has_heard) != 0;
  const int shift = shift_for(sums, plan.usual_squared_norm);
  if (first_patch == 0 && part.place() == 0) {
    plan.surveyed[line] = {sums, converts};
    plan.shifts[line] = shift;
    if (!is_usual && !has_heard) plan.findings->unusual = Findings::kMet;
  }
  if (!converts || first_patch >= plan.k_patches) return;
#pragma unroll 1
  for (bool is_kept = true;; is_kept = false) {
    convert<kUsualWords>(plan, part, shift, plan.budget.usual_moduli());
    if (part.k_patch == first_patch) return;
    if (is_kept) {
      part.k_patch -= step;
#pragma unroll
      for (int i = 0; i < kValuesPerThread; ++i) part.values[i] = kept[i][threadIdx.x];
    } else {
      part = {plan, line, part.k_patch - step};
    }
  }
}

}  // namespace ozaki
