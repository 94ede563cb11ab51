// How the blocks of a cluster add up their sums in the survey.
#pragma once

#include "../hopper/instructions.hpp"
#include "patch.hpp"

namespace ozaki {

// The two halves of a block take the same lines, in neighbouring patches.
inline constexpr int kSurveyedLines = kPatchLines / 2;

// Each block has one in its shared memory.
struct Exchange {
  // All threads call this first, and wait_for_cluster before they share.
  __device__ void open(unsigned blocks) {
    if (threadIdx.x == 0) {
      barrier.init(1);
      barrier.arrive_expecting(blocks * sizeof of_blocks[0] + sizeof first_has_heard);
      hopper::publish_barriers();
    }
    __syncwarp();
    hopper::arrive_in_cluster();
  }

  // Each thread gives the sums of its own values, and gets those of its whole line. All get the
  // `has_heard` of the cluster's first warp.
  __device__ LineSums share(LineSums own, bool& has_heard, unsigned rank, unsigned blocks) {
    const unsigned row = threadIdx.x / kThreadsPerLine;
    const unsigned place = threadIdx.x % kThreadsPerLine;
    add_across_lanes<kThreadsPerLine>(own);
    if (place < blocks) {
      const auto halves = std::bit_cast<std::array<uint4, 2>>(own);
      auto* to = reinterpret_cast<uint4*>(&of_blocks[rank][row]);
      hopper::send_to_block(place, halves[0], to, barrier);
      hopper::send_to_block(place, halves[1], to + 1, barrier);
      if (rank == 0 && row == 0)
        hopper::send_to_block(place, {has_heard ? 1U : 0U, 0, 0, 0}, &first_has_heard, barrier);
    }
    barrier.wait_past(0);
    has_heard = first_has_heard.x != 0;
    LineSums sums;
    if (place < blocks) {
      sums = of_blocks[place][row % kSurveyedLines];
      sums.add(of_blocks[place][row % kSurveyedLines + kSurveyedLines]);
    }
    add_across_lanes<kThreadsPerLine>(sums);
    return sums;
  }

  LineSums of_blocks[kThreadsPerLine][kPatchLines];
  uint4 first_has_heard;
  hopper::Barrier barrier;
};

}  // namespace ozaki
