// Picks the tiling by a model of the time that each would take. Its constants are fitted to an H100
// and an H200.
#pragma once

#include "../../tiles/time_model.hpp"
#include "tiling.hpp"

namespace wgmma {

// Counts the lines of A and B that a block receives for one slice.
inline double lines_of_slice(const gemmlab::LayoutShape& shape, BlockTile tile) {
  return (shape.layout.a_by_columns ? tile.rows : std::min(tile.rows, shape.m)) +
         (shape.layout.b_by_columns ? std::min(tile.columns, shape.n) : tile.columns);
}

// The tensor cores work on one slice while the next ones are fetched. `busy` is the share of the
// multiprocessors that compete for L2.
inline double slice_cycles(const gemmlab::LayoutShape& shape, const Tiling& tiling, double busy) {
  constexpr double kEntriesACycle = 30, kForLoneGroup = 68;
  // These are cycles for each line. A misaligned one costs more, as it straddles two cache lines.
  constexpr double kArriving = 1.57, kIfSharingA = 0.437, kFetching = 0.295, kMisaligned = 1.55;
  const BlockTile tile = tiling.tile();
  double fetching =
      lines_of_slice(shape, tile) * (kArriving + (tiling.shares == Shares::kA ? kIfSharingA : 0));
  Shares operand = Shares::kA;
  for (const tiles::OperandUse& use : tiles::operand_uses(shape, tile.rows, tile.columns)) {
    const double lines = use.tile_lines / (tiling.shares == operand ? 2 : 1);
    fetching += lines * (busy * kFetching + (use.pitch % kDepth == 0 ? 0 : kMisaligned));
    operand = Shares::kB;
  }
  return tiles::overlapped(
      tile.rows * tile.columns / kEntriesACycle + (tile.rows == kGroupRows ? kForLoneGroup : 0),
      fetching);
}

inline double memory_cycles(const gemmlab::Shape& shape, const tiles::Schedule& schedule) {
  constexpr double kKeptBytes = 40.6e6, kBytesACycle = 1480, kWrittenACycle = 1410,
                   kReadAgainACycle = 19100;
  const double a = 2.0 * shape.m * shape.k;
  const double b = 2.0 * shape.n * shape.k;
  // The larger an operand, the less of it L2 still has for its next reader.
  const auto again = [](double bytes, int readers) {
    return bytes * (readers - 1) * std::min(1.0, bytes / 30e6) / kReadAgainACycle;
  };
  return std::max(0.0, a + b - kKeptBytes) / kBytesACycle +
         2.0 * shape.m * shape.n / kWrittenACycle + again(a, schedule.grid.columns) +
         again(b, schedule.grid.rows);
}

inline double modelled_cycles(const gemmlab::LayoutShape& shape, const Tiling& tiling,
                              const tiles::Schedule& schedule, int clusters) {
  constexpr double kLaunch = 4600, kPairing = 1320, kNextPiece = 1530, kFirstFetchALine = 13.4;
  constexpr double kSecondKernel = 6290, kSummedACycle = 170;
  const BlockTile tile = tiling.tile();
  const double step =
      tile.slices() *
      slice_cycles(shape, tiling, std::min(1.0, 1.0 * schedule.pieces() / clusters));
  const auto rounds_of = [&](int pieces, int steps) {
    return gemmlab::ceil_div(pieces, clusters) * (steps * step + kNextPiece);
  };
  const double working =
      rounds_of(schedule.whole_tiles, schedule.steps) +
      rounds_of(schedule.slots(), gemmlab::ceil_div(schedule.steps, schedule.parts));
  const double summed = 1.0 * schedule.slots() * std::min(schedule.tile_rows, shape.m) *
                        std::min(schedule.tile_columns, shape.n);
  return kLaunch + lines_of_slice(shape, tile) * tile.slices() * kFirstFetchALine +
         tiles::overlapped(working, memory_cycles(shape, schedule)) +
         (tiling.shares == Shares::kNothing ? 0 : kPairing) +
         (summed > 0 ? kSecondKernel + summed / kSummedACycle : 0);
}

// Lists the numbers of parts along k that are worth modelling: one, enough to fill the card or half
// of it, and a few small ones for a last, partly filled round of tiles.
inline std::vector<int> numbers_of_parts(const tiles::Schedule& whole, int clusters) {
  const int left_over = whole.grid.count() % clusters;
  if (left_over == 0) return {1};
  const int filling = clusters / left_over;
  std::vector<int> numbers{1, filling, filling / 2};
  if (whole.grid.count() > clusters) numbers.insert(numbers.end(), {3, 5});
  // Each number is lowered as far as it can be without making the longest part longer.
  for (int& parts : numbers)
    parts = gemmlab::ceil_div(whole.steps,
                              std::max(2, gemmlab::ceil_div(whole.steps, std::max(1, parts))));
  return numbers;
}

// What is 0 here is left to the model. `pairing` counts the kinds of Shares from 1.
struct Wanted {
  int rows = 0, columns = 0, pairing = 0, parts = 0;
};

inline bool can_run(const gemmlab::LayoutShape& shape, const Tiling& tiling, const Wanted& wanted) {
  const auto is_wanted = [](int wish, int value) { return wish == 0 || wish == value; };
  const BlockTile tile = tiling.tile();
  return is_wanted(wanted.rows, tile.rows) && is_wanted(wanted.columns, tile.columns) &&
         is_wanted(wanted.pairing, static_cast<int>(tiling.shares) + 1) &&
         (shape.layout.b_by_columns || tile.columns % kDepth == 0) &&
         tiles::TileGrid::can_number(shape, tile.rows, tile.columns);
}

inline bool lacks_partner(const gemmlab::Shape& shape, const Tiling& tiling) {
  return (tiling.shares == Shares::kA && shape.n <= tiling.tile().columns) ||
         (tiling.shares == Shares::kB && shape.m <= tiling.tile().rows);
}

inline Tiling choose_tiling(const gemmlab::LayoutShape& shape, int multiprocessors,
                            const Wanted& wanted = {}) {
  Tiling best;
  double least = INFINITY;
  for (std::size_t choice = 0; choice < kBlockTiles.size(); ++choice) {
    for (const Shares shares : {Shares::kNothing, Shares::kA, Shares::kB}) {
      const Tiling whole{choice, shares};
      if (!can_run(shape, whole, wanted) || (wanted.pairing == 0 && lacks_partner(shape, whole)))
        continue;
      const int clusters = multiprocessors / whole.cluster_blocks();
      for (const int parts : wanted.parts > 0
                                 ? std::vector{wanted.parts}
                                 : numbers_of_parts(whole.schedule(shape, clusters), clusters)) {
        const tiles::Schedule schedule = Tiling{choice, shares, parts}.schedule(shape, clusters);
        const double cycles = modelled_cycles(shape, whole, schedule, clusters);
        if (cycles < least) best = {choice, shares, schedule.parts};
        least = std::min(least, cycles);
      }
    }
  }
  if (least < INFINITY) return best;
  throw gemmlab::Declined("its pairings are 1 to 3, and its tiles are " +
                          tiles::listed_tiles(kBlockTiles) +
                          ", of which the last needs a column-major B");
}

}  // namespace wgmma
