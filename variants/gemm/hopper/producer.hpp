// The warpgroup that fills the ring.
#pragma once

#include "layout.hpp"

namespace hopper {

// With even pitches the copy engine does the work, and one thread of each warp asks it for every
// fourth stage. With odd ones, which the engine does not take, all threads copy single values
// into the same layout.
template <class L, bool Aligned>
__device__ inline void produce(const NativeJob& job, typename L::Stages& ring) {
  if (Aligned && threadIdx.x % 32 != 0) return;
  constexpr int kStride = Aligned ? kProducerWarps : 1;
  int skip = Aligned ? static_cast<int>(threadIdx.x / 32) : 0;  // steps before this thread's next
  typename L::Stages::Place place{skip};
  for_each_piece(job.schedule, [&](const Piece& piece) {
    const int row0 = piece.place.row * L::kRows;
    const int column0 = piece.place.column * L::kColumns;
    int step = piece.first_step + skip;
#pragma unroll 1
    for (; step < piece.end_step; step += kStride, place.advance(kStride)) {
      auto& stage = ring.wait_until_empty(place);
      Barrier& landed = ring.full[place.index];
      const int k0 = step * tiles::kStageDepth;
      if constexpr (Aligned) {
        landed.arrive_expecting(sizeof stage);
        copy_box(stage.a, job.a, row0, k0, landed);
#pragma unroll
        for (int panel = 0; panel < L::kColumns / tiles::kPanelColumns; ++panel) {
          copy_box(stage.b[panel], job.b, k0, column0 + panel * tiles::kPanelColumns, landed);
        }
      } else {
        tiles::copy_stage_async<kProducerThreads, false>(stage, job.g, row0, column0, k0,
                                                         static_cast<int>(threadIdx.x));
        landed.arrive_after_copies();
      }
    }
    skip = step - piece.end_step;
  });
  if constexpr (!Aligned) {
    gemmlab::nvidia::commit_copies();
    gemmlab::nvidia::wait_for_copies<0>();
  }
}

}  // namespace hopper
