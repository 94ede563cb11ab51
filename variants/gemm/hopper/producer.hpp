// The warpgroup that fills the ring.
#pragma once

#include "layout.hpp"

namespace hopper {

// With even pitches the copy engine does the work. One thread of each warp asks it for every
// fourth stage, as a single thread cannot keep up with small tiles.
template <class L>
__device__ inline void produce_by_engine(const NativeJob& job, typename L::Stages& ring) {
  if (threadIdx.x % 32 != 0) return;
  int skip = static_cast<int>(threadIdx.x / 32);  // steps before this thread's next
  typename L::Stages::Place place{skip};
  for_each_piece(job.schedule, [&](const Piece& piece) {
    int step = piece.first_step + skip;
#pragma unroll 1
    for (; step < piece.end_step; step += kProducerWarps, place.advance(kProducerWarps)) {
      auto& stage = ring.wait_until_empty(place);
      Barrier& landed = ring.full[place.index];
      const int k0 = step * tiles::kStageDepth;
      landed.arrive_expecting(sizeof stage);
      copy_box(stage.a, job.a, piece.place.row * L::kRows, k0, landed);
#pragma unroll
      for (int panel = 0; panel < L::kColumns / tiles::kPanelColumns; ++panel) {
        copy_box(stage.b[panel], job.b, k0,
                 piece.place.column * L::kColumns + panel * tiles::kPanelColumns, landed);
      }
    }
    skip = step - piece.end_step;
  });
}

// The engine does not take odd pitches. There all threads copy single values into the same
// layout, and announce each stage once they have started a few more.
template <class L>
__device__ inline void produce_by_threads(const NativeJob& job, typename L::Stages& ring) {
  // Any further ahead, and the consumers could be waiting for a stage that is yet to be announced
  // while the producers wait for one to be released.
  constexpr int kAhead = (L::kStages - L::kTeams - 1) * 2 / 3;
  typename L::Stages::Place place;
  typename L::Stages::Place oldest;
  int unannounced = 0;
  const auto announce = [&] {
    ring.full[oldest.index].arrive();
    oldest.advance();
  };
  for_each_piece(job.schedule, [&](const Piece& piece) {
#pragma unroll 1
    for (int step = piece.first_step; step < piece.end_step; ++step, place.advance()) {
      tiles::copy_stage_async<kProducerThreads, false>(
          ring.wait_until_empty(place), job.g, piece.place.row * L::kRows,
          piece.place.column * L::kColumns, step * tiles::kStageDepth,
          static_cast<int>(threadIdx.x));
      gemmlab::nvidia::commit_copies();
      gemmlab::nvidia::wait_for_copies<kAhead>();
      if (unannounced == kAhead) announce();
      unannounced = min(unannounced + 1, kAhead);
    }
  });
  gemmlab::nvidia::wait_for_copies<0>();
  for (; unannounced > 0; --unannounced) announce();
}

}  // namespace hopper
