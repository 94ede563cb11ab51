// Picks the tile, and the number of parts along k, by a model of the time that each would take.
#pragma once

#include <array>

#include "schedule.hpp"

namespace hopper {

struct TileChoice {
  int rows, columns;
  double
      rate;  // of the tensor cores' peak, in the main loop: small tiles load more for each product
};

inline constexpr std::array<TileChoice, 5> kTileChoices{
    {{128, 128, 0.98}, {128, 64, 0.96}, {64, 128, 0.96}, {64, 64, 0.92}, {64, 32, 0.88}}};

// In cycles of one multiprocessor.
inline double modelled_cycles(const Schedule& schedule, const TileChoice& tile, int blocks,
                              bool aligned) {
  constexpr double kProductsPerCycle = 128;
  constexpr double kStoresPerCycle = 4;
  constexpr double kSummedPerCycle = 250;  // by the whole card, when the parts are added up
  constexpr double kSecondKernel = 5000;
  const double entries = 1.0 * tile.rows * tile.columns;
  // Copies of single values take about a cycle a line from the warps that multiply.
  const double step = tiles::kStageDepth * entries / kProductsPerCycle / tile.rate +
                      (aligned ? 0 : tile.rows + tile.columns);
  const auto piece = [&](int steps) { return steps * step + entries / kStoresPerCycle; };
  const double whole = gemmlab::ceil_div(schedule.whole_tiles, blocks) * piece(schedule.steps);
  if (schedule.slots() == 0) return whole;
  return whole +
         gemmlab::ceil_div(schedule.slots(), blocks) *
             piece(gemmlab::ceil_div(schedule.steps, schedule.parts)) +
         schedule.slots() * entries / kSummedPerCycle + kSecondKernel;
}

struct Tiling {
  int rows = 0, columns = 0, parts = 0;
};

// Fills in whatever `wanted` leaves at 0.
inline Tiling choose_tiling(const gemmlab::Shape& shape, int blocks, Tiling wanted) {
  constexpr int kMostRoundsOfParts = 6;  // which bounds the workspace
  Tiling best;
  double least = 0;
  for (const TileChoice& tile : kTileChoices) {
    if ((wanted.rows != 0 && wanted.rows != tile.rows) ||
        (wanted.columns != 0 && wanted.columns != tile.columns))
      continue;
    for (int parts = std::max(1, wanted.parts);
         parts <= (wanted.parts != 0 ? wanted.parts : blocks); ++parts) {
      const Schedule schedule = Schedule::over(shape, tile.rows, tile.columns, blocks, parts);
      if (wanted.parts == 0 && schedule.slots() > kMostRoundsOfParts * blocks) break;
      const double cycles =
          modelled_cycles(schedule, tile, blocks, tiles::rows_are_aligned<double>(shape));
      if (best.rows != 0 && cycles >= least) continue;
      best = {tile.rows, tile.columns, schedule.parts};
      least = cycles;
    }
  }
  if (best.rows == 0)
    throw gemmlab::Declined("its tiles are 128x128, 128x64, 64x128, 64x64 and 64x32");
  return best;
}

}  // namespace hopper
