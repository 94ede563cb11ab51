// The warpgroup that fills the ring.
#pragma once

#include "bands.hpp"

namespace hopper {

// Where k is the inner dimension, all the squares are one box. Otherwise each is a box.
template <class T, int Count>
__device__ inline void copy_squares(tiles::Square<T> (&squares)[Count], const CUtensorMap& map,
                                    bool k_is_inner, int matrix, int line0, int k0,
                                    Barrier& landed) {
  if (k_is_inner) return copy_box(squares, map, {matrix, line0, k0}, landed);
#pragma unroll 1
  for (int i = 0; i < Count; ++i)
    copy_box(&squares[i], map, {matrix, k0, line0 + i * tiles::Square<T>::kSide}, landed);
}

// With aligned pitches TMA does the work, and one thread of each warp drives it. If
// there are bands, the last warp stores them instead.
template <class Plan, class Job>
__device__ inline void produce_by_tma(const Job& job, typename Plan::Shared& shared) {
  constexpr int kFetchers = Plan::kHasBands ? kProducerWarps - 1 : kProducerWarps;
  const int warp = warp_number();
  if (threadIdx.x % 32 != 0) return;
  if constexpr (Plan::kHasBands) {
    if (warp == kFetchers) return Bands<Plan>::store_all(job, shared);
  }
  Producer<typename Plan::Stages, kFetchers> producer(shared.ring, warp);
  job.for_each_piece([&](const tiles::Piece& piece) {
    const int bands = Plan::kHasBands && job.has_bands(piece) ? Bands<Plan>::kCount : 0;
    producer.fill(piece.first_step, piece.end_step + bands,
                  [&](auto& stage, Barrier& landed, int step) {
                    if (Plan::kHasBands && step >= piece.end_step)
                      return Bands<Plan>::fetch(job, piece, step - piece.end_step, &stage, landed);
                    const int k0 = step * tiles::kStageDepth;
                    landed.arrive_expecting(sizeof stage);
                    copy_squares(stage.a, job.a, tiles::rows_of_a(job.g).k_is_inner, piece.matrix,
                                 piece.place.row * Plan::kRows, k0, landed);
                    copy_squares(stage.b, job.b, tiles::columns_of_b(job.g).k_is_inner,
                                 piece.matrix, piece.place.column * Plan::kColumns, k0, landed);
                  });
  });
}

// TMA cannot read unaligned pitches. For those, all producer threads copy single values
// into the same layout. They mark a stage as full only after starting a few more, which keeps
// several in flight.
template <class Plan, class Job>
__device__ inline void produce_by_threads(const Job& job, typename Plan::Stages& ring) {
  // Running further ahead could deadlock: the consumers would wait for a stage to be marked as full
  // while the producers wait for one to be released.
  constexpr int kAhead = (Plan::kStages - Plan::kTeams - 1) * 2 / 3;
  Producer<typename Plan::Stages> producer(ring);
  typename Plan::Stages::Place oldest;
  int unannounced = 0;
  const auto announce = [&] {
    ring.full[oldest.index].arrive();
    oldest.advance();
  };
  job.for_each_piece([&](const tiles::Piece& piece) {
    tiles::StageCopier<typename Plan::Element, Plan::kRows, Plan::kColumns, 1> copier(
        job.g.matrix(piece.matrix), piece.place, piece.first_step, static_cast<int>(threadIdx.x));
    producer.fill(piece.first_step, piece.end_step, [&](auto& stage, Barrier&, int /*step*/) {
      copier.start_next(stage);
      gemmlab::nvidia::commit_copies();
      gemmlab::nvidia::wait_for_copies<kAhead>();
      if (unannounced == kAhead) announce();
      unannounced = min(unannounced + 1, kAhead);
    });
  });
  gemmlab::nvidia::wait_for_copies<0>();
  for (; unannounced > 0; --unannounced) announce();
}

}  // namespace hopper
