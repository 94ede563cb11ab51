// The scheme's first step reads A and B for what the guard needs to know of each line.
//
// A cluster takes a few whole lines. The hardware runs its blocks together, so they can wait for
// each other whatever else the card is doing, and their sums have a fixed order. If the lines are
// usual, it goes straight on to make their residues, while they are still in registers or in L2.
// Once any line is unusual that work may be in vain, so later clusters leave it to the next
// step. Both steps make the same residues, so the result does not depend on who hears of that in
// time.
#pragma once

#include "residues.hpp"

namespace ozaki {

// The two halves of a block take the same lines, in neighbouring blocks of k.
inline constexpr int kSurveyedLines = kPatchLines / 2;

// A block does best with at least two turns along k. A part of a card may have no room for a
// cluster of more than two.
inline unsigned blocks_of_a_survey(int k_blocks) {
  const bool has_whole_card = gemmlab::multiprocessors() ==
                              gemmlab::device_attribute(hipDeviceAttributeMultiprocessorCount);
  return std::min<unsigned>(has_whole_card ? kThreadsPerLine : 2,
                            std::bit_floor<unsigned>(gemmlab::ceil_div(k_blocks, 4)));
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

// Each thread gives the sums of its own values, and gets those of its whole line. All get the
// `has_heard` of the cluster's first warp.
__device__ inline LineSums sums_over_cluster(LineSums own, bool& has_heard, unsigned rank,
                                             unsigned blocks) {
  __shared__ LineSums of_blocks[kThreadsPerLine][kPatchLines];
  __shared__ bool first_has_heard;
  const unsigned row = threadIdx.x / kThreadsPerLine;
  const unsigned place = threadIdx.x % kThreadsPerLine;
  add_across_lanes<kThreadsPerLine>(own);
  hopper::wait_for_cluster();
  if (place < blocks) *hopper::in_block(&of_blocks[rank][row], place) = own;
  if (rank == 0 && threadIdx.x < blocks) *hopper::in_block(&first_has_heard, place) = has_heard;
  hopper::sync_cluster();
  has_heard = first_has_heard;
  LineSums sums;
  if (place < blocks) {
    sums = of_blocks[place][row % kSurveyedLines];
    sums.add(of_blocks[place][row % kSurveyedLines + kSurveyedLines]);
  }
  add_across_lanes<kThreadsPerLine>(sums);
  return sums;
}

template <class T>
__global__ void __launch_bounds__(kPatchThreads, kPatchBlocks<T>)
    matmul_ozaki_survey(const __grid_constant__ Plan<T> plan, unsigned blocks) {
  constexpr int kUsualWords = sizeof(T) / sizeof(unsigned);
  hopper::arrive_in_cluster();
  hopper::let_next_kernel_start();
  if (blockIdx.x == 0 && threadIdx.x == 0) plan.findings->finished_blocks = 0;
  const unsigned rank = blockIdx.x % blocks;
  const unsigned row = threadIdx.x / kThreadsPerLine;
  const int line = first_line_of(plan, static_cast<int>(blockIdx.x / blocks)) +
                   static_cast<int>(row % kSurveyedLines);
  const auto first_block = static_cast<int>(2 * rank + row / kSurveyedLines);
  const auto step = static_cast<int>(2 * blocks);

  LinePart<T> part(plan, line, first_block);
  bool has_heard = false;
  if (rank == 0 && threadIdx.x < 32)
    has_heard = __any_sync(~0U, __ldcg(&plan.findings->unusual) == Findings::kMet) != 0;
  LineSums sums;
#pragma unroll 1
  while (true) {
#pragma unroll
    for (const T value : part.values) sums.add(value);
    if (part.k_block + step >= plan.k_blocks) break;
    part = {plan, line, part.k_block + step};
  }
  sums = sums_over_cluster(sums, has_heard, rank, blocks);

  const bool is_usual = plan.usual_lines.include(sums);
  const bool converts = __all_sync(~0U, is_usual && !has_heard) != 0;
  const int shift = shift_for(sums, plan.usual_squared_norm);
  if (first_block == 0 && part.place() == 0) {
    plan.surveyed[line] = {sums, converts};
    plan.shifts[line] = shift;
    if (!is_usual && !has_heard) plan.findings->unusual = Findings::kMet;
  }
  if (!converts || first_block >= plan.k_blocks) return;
#pragma unroll 1
  while (true) {
    convert<kUsualWords>(plan, part, shift, plan.budget.usual_moduli());
    if (part.k_block == first_block) return;
    part = {plan, line, part.k_block - step};
  }
}

}  // namespace ozaki
