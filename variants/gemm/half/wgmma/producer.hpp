// The warpgroup that fills the ring.
#pragma once

#include "block.hpp"

namespace wgmma {

// Each warp takes every fourth stage, as one alone cannot keep up with small tiles.
template <class T, int Rows, int Columns>
__device__ inline void produce(const Job<T>& job, Block<Rows, Columns>& block) {
  using Shared = Block<Rows, Columns>;
  const int warp = hopper::warp_number();
  if (warp < (job.engine_stores_c ? 3 : 2) && hopper::is_elected())
    hopper::prefetch_map((&job.map_of_a)[warp]);
  if constexpr (Shared::kMovesRegisters) hopper::shrink_registers<40>();
  const tiles::Schedule& schedule = job.partials.schedule;
  const tiles::TilePlace corner = block.corner(job);
  typename Shared::Stages::Place place;
  const auto is_own = [&](auto at) {
    return static_cast<unsigned>(at.index) % kGroupWarps == static_cast<unsigned>(warp);
  };
  int round = 0;
  job.for_each_piece([&](const tiles::Piece& piece) {
    const int row = piece.place.row * schedule.tile_rows + corner.row;
    const int column = piece.place.column * schedule.tile_columns + corner.column;
    // Waiting this late lets the work above overlap the consumers' setup of the barriers.
    if (round == 0) block.meet(job);
    // Every other tile runs through k backwards, so it starts on the data that L2 still holds.
    const bool goes_back = round++ % 2 == 1;
#pragma unroll 1
    for (int step = piece.first_step; step < piece.end_step; ++step, place.advance()) {
      if (!is_own(place)) continue;
      auto& stage = block.ring.wait_until_empty(place);
      if (!hopper::is_elected()) continue;
      hopper::Barrier& landed = block.ring.full[place.index];
      landed.arrive_expecting(Shared::kSlices * (job.a.slice_bytes + job.b.slice_bytes));
      const int turn = goes_back ? piece.first_step + piece.end_step - 1 - step : step;
#pragma unroll 1
      for (int slice = 0; slice < Shared::kSlices; ++slice) {
        const int k0 = (turn * Shared::kSlices + slice) * kDepth;
        job.b.fetch(stage.b[slice], job.map_of_b, column, k0, job.rank(), landed);
        job.a.fetch(stage.a[slice], job.map_of_a, row, k0, job.rank(), landed);
      }
    }
  });
  // A block must not end while its partner's last releases are still on their way to it.
#pragma unroll 1
  for (int left = job.is_paired() ? Shared::kStages : 0; left > 0; --left, place.advance()) {
    if (is_own(place)) block.ring.wait_until_empty(place);
  }
}

}  // namespace wgmma
