// The tiles of C that the guard leaves to the native kernel. However few they are, they are cut
// along k until they fill the card.
#pragma once

#include "plan.hpp"

namespace ozaki {

// In the form that hopper/fp64/job.hpp takes.
struct Leftovers {
  static constexpr bool kFromPreviousKernel = true;

  const Findings* findings;
  const tiles::TilePlace* order;
  int columns_log2;  // of the native kernel's tiles in one of ours. A complex C is twice as wide

  [[nodiscard]] __device__ const tiles::Schedule& schedule(
      const tiles::Schedule& /*of_all*/) const {
    return findings->native;
  }

  // Unless all of C is left over, the schedule's grid is one column, with the native
  // kernel's tiles for each refused tile in turn.
  [[nodiscard]] __device__ tiles::TilePlace place(tiles::TilePlace in_grid) const {
    if (findings->accepted_tiles == 0) return in_grid;
    const int column = in_grid.row / 2, refused = column >> columns_log2;
    const tiles::TilePlace tile = order[findings->accepted_tiles + refused];
    return {2 * tile.row + in_grid.row % 2, column + (tile.column - refused) * (1 << columns_log2)};
  }
};

template <class T>
__device__ inline tiles::Schedule schedule_of_leftovers(const Plan<T>& plan, int accepted) {
  constexpr int kStepsLostAPart = 8;  // to storing its sums, and to adding them up
  if (accepted == plan.grid.count()) return {};
  const tiles::TileGrid grid =
      accepted > 0
          ? tiles::TileGrid::of(4 * kParts<T> * (plan.grid.count() - accepted), 1, 0)
          : tiles::TileGrid::of(gemmlab::ceil_div(plan.sides[0].count, kNativeTileSide),
                                gemmlab::ceil_div(kParts<T> * plan.sides[1].count, kNativeTileSide),
                                plan.grid.band_shift);
  const int blocks = plan.multiprocessors;
  const int steps = gemmlab::ceil_div(plan.k, tiles::kStageDepth);
  const int left_over = grid.count() % blocks;
  int parts = 1;
  int least_steps = steps;
  for (int rounds = 1; left_over > 0 && rounds <= tiles::kMostRoundsOfParts; ++rounds) {
    const int filling = min(min(rounds * blocks / left_over, blocks), steps);
    const int needed = rounds * (gemmlab::ceil_div(steps, filling) + kStepsLostAPart);
    if (needed < least_steps) parts = filling;
    least_steps = min(least_steps, needed);
  }
  return tiles::Schedule::of(grid, 1, kNativeTileSide, kNativeTileSide, steps, blocks, parts);
}

}  // namespace ozaki
