// Picks the tile, and the number of parts along k, by a model of the time that each would take.
#pragma once

#include "../tiles/partial_sums.hpp"
#include "../tiles/time_model.hpp"
#include "block_tiles.hpp"

namespace hopper {

// One step of k for a tile: the tensor cores work while the next stages are fetched.
template <class T>
double step_cycles(const gemmlab::LayoutShape& shape, const BlockTile& tile) {
  constexpr double kProductsACycle = 123;
  // For each line of the stage, the cycles that moving it takes from the warps that multiply.
  constexpr double kByEngine = sizeof(T) == 8 ? 0.25 : 0.57, kByThreads = 0.61;
  constexpr double kBytesACycle = 80;  // from L2
  constexpr double kMisaligned = 1.9;  // rows that straddle L2's 128-byte lines
  constexpr double kSingleValuesALine = 1.6;
  const bool aligned = tiles::rows_are_aligned<T>(shape);
  double fetching = 0;
  for (const tiles::OperandUse& use : tiles::operand_uses(shape, tile.rows, tile.columns)) {
    const double bytes = use.tile_lines * tiles::kStageDepth * sizeof(T);
    fetching += bytes / kBytesACycle * (use.pitch * sizeof(T) % 128 == 0 ? 1 : kMisaligned);
  }
  const double lines = tile.rows + tile.columns;
  if (!aligned) fetching += lines * kSingleValuesALine;
  return tiles::overlapped(tiles::kStageDepth * tile.rows * tile.columns / kProductsACycle +
                               lines * (aligned ? kByEngine : kByThreads),
                           fetching);
}

template <class T>
double modelled_cycles(const gemmlab::LayoutShape& shape, const tiles::Schedule& schedule,
                       const BlockTile& tile, int blocks) {
  // These are cycles for each entry of a tile.
  constexpr double kInBands = 0.22, kInPairs = 0.3, kSingly = 0.41, kForEachTeam = 0.049,
                   kLastStores = 0.32;
  // These are cycles for each piece, and for the launch.
  constexpr double kNextPiece = 960, kNextPieceInTeams = 1100, kLaunch = 8510;
  // The second kernel cannot start early if the first leaves it no room.
  constexpr double kSecondKernel = 3900, kLateStart = 1700, kSummedACycle = 290;
  constexpr double kBytesAlongK = 270;
  // Tiles that are larger than this write C more slowly.
  constexpr double kSteadyTileBytes = 65536, kSlowerWrites = 0.15;

  const int teams = tile.teams();
  const double entries = tile.rows * tile.columns;
  const double step = step_cycles<T>(shape, tile);
  const auto rounds_of = [&](int pieces, int steps, double storing) {
    const double overhead =
        teams > 1 ? kNextPieceInTeams + entries * teams * kForEachTeam : kNextPiece;
    return gemmlab::ceil_div(pieces, blocks) *
           (gemmlab::round_up(steps, teams) * step + overhead + entries * storing);
  };
  const bool has_bands =
      teams == 1 && tiles::rows_are_aligned<T>(shape) && engine_can_move_c<T>(shape);
  const bool has_pairs = (shape.ldc | shape.n) % 2 == 0;
  const double working =
      rounds_of(schedule.whole_tiles, schedule.steps,
                has_bands   ? kInBands
                : has_pairs ? kInPairs
                            : kSingly) +
      rounds_of(schedule.slots(), gemmlab::ceil_div(schedule.steps, schedule.parts), 0);
  const double memory =
      tiles::memory_cycles(shape, tile.rows, tile.columns, sizeof(T), kBytesAlongK) +
      (entries * sizeof(T) > kSteadyTileBytes
           ? kSlowerWrites * tiles::writing_cycles(shape, sizeof(T))
           : 0);
  const double adding = schedule.slots() == 0
                            ? 0
                            : kSecondKernel + schedule.slots() * entries / kSummedACycle +
                                  (schedule.pieces() > 0.9 * blocks ? kLateStart : 0);
  return kLaunch + entries * kLastStores + tiles::overlapped(working, memory) + adding;
}

struct Tiling {
  int rows = 0, columns = 0, parts = 0;
  std::size_t choice = 0;  // in kBlockTiles
  double cycles = INFINITY;
};

// Fills in whatever `wanted` leaves at 0.
template <class T>
Tiling choose_tiling(const gemmlab::LayoutShape& shape, int blocks, Tiling wanted = {}) {
  constexpr int kMostRoundsOfParts = 3;  // which bounds the workspace
  Tiling best;
  for (std::size_t choice = 0; choice < kBlockTiles.size(); ++choice) {
    const BlockTile& tile = kBlockTiles.at(choice);
    if ((wanted.rows != 0 && wanted.rows != tile.rows) ||
        (wanted.columns != 0 && wanted.columns != tile.columns))
      continue;
    if (best.rows != 0 && !tiles::TileGrid::can_number(shape, tile.rows, tile.columns)) continue;
    for (int parts = std::max(1, wanted.parts);
         parts <= (wanted.parts != 0 ? wanted.parts : blocks); ++parts) {
      const auto schedule = tiles::Schedule::over(shape, tile.rows, tile.columns, blocks, parts);
      if (wanted.parts == 0 && schedule.slots() > kMostRoundsOfParts * blocks) break;
      const double cycles = modelled_cycles<T>(shape, schedule, tile, blocks);
      if (cycles < best.cycles) best = {tile.rows, tile.columns, schedule.parts, choice, cycles};
    }
  }
  if (best.rows != 0) return best;
  throw gemmlab::Declined("its tiles are " + tiles::listed_tiles(kBlockTiles));
}

// At a very short k the time goes to writing C, which some multiprocessors do faster than others.
// So each block ends after about eight tiles, and the faster multiprocessors run more blocks.
inline int blocks_for(const tiles::Schedule& schedule, int multiprocessors) {
  const int rounds = schedule.steps > 2 ? 1 : (schedule.pieces() / multiprocessors + 4) / 8;
  return std::min(schedule.pieces(), std::max(1, rounds) * multiprocessors);
}

}  // namespace hopper
