// The time of matmul_hopper, for each tile and number of parts along k.
#pragma once

#include "../hopper/fp64/block_tiles.hpp"
#include "memory.hpp"
#include "search.hpp"

namespace models {

template <class T>
class Hopper {
 public:
  static constexpr std::array kParams{"tile_m", "tile_n"};
  static constexpr std::size_t kForms = hopper::kBlockTiles.size();
  static constexpr const char* kWhyNoFormRuns =
      "a bias or an activation needs a tile of 32x32, 64x64 or 128 columns, and the tiles of C "
      "must fit one grid";

  static std::array<int, 2> values_of(std::size_t form) {
    return {hopper::kBlockTiles.at(form).rows, hopper::kBlockTiles.at(form).columns};
  }

  Hopper(const gemmlab::LayoutShape& shape, const Card& card, int matrices = 1,
         bool is_fused = false)
      : shape_(shape), matrices_(matrices), is_fused_(is_fused), card_(card) {}

  [[nodiscard]] std::set<int> parts_to_try(std::size_t form) const {
    const hopper::BlockTile& tile = hopper::kBlockTiles.at(form);
    if (!tiles::TileGrid::can_number(shape_, tile.rows, tile.columns, matrices_)) return {};
    if (is_fused_ && !tile.can_fuse()) return {};
    constexpr int kShortK = 256;
    if (tile.is_for_short_batches && (matrices_ == 1 || shape_.k > kShortK)) return {};
    return numbers_of_parts(schedule_of(tile, 1), card_.multiprocessors);
  }

  [[nodiscard]] Way way(std::size_t form, int parts) const {
    const hopper::BlockTile& tile = hopper::kBlockTiles.at(form);
    const tiles::Schedule schedule = schedule_of(tile, parts);
    return {form, schedule.parts,
            c_.launch + tile.rows * tile.columns * c_.last_stores +
                overlapped(working_cycles(tile, schedule), moving_cycles(tile, schedule)) +
                adding_cycles(schedule)};
  }

 private:
  [[nodiscard]] tiles::Schedule schedule_of(const hopper::BlockTile& tile, int parts) const {
    return tiles::Schedule::over(shape_, matrices_, tile.rows, tile.columns, card_.multiprocessors,
                                 parts);
  }

  // One step of k for a tile: the tensor cores work while the next stages are fetched.
  [[nodiscard]] double step_cycles(const hopper::BlockTile& tile) const {
    double fetching = c_.a_stage;
    for (const OperandUse& use : operand_uses(shape_, tile.rows, tile.columns)) {
      const std::int64_t pitch = use.pitch * sizeof(T);
      const double factor = pitch % 128 == 0  ? 1
                            : pitch % 32 == 0 ? c_.across_lines_factor
                                              : c_.across_sectors_factor;
      const double bytes = use.tile_lines * tiles::kStageDepth * sizeof(T);
      fetching +=
          bytes / c_.fetched_bytes_a_cycle * (is_aligned_ ? factor : c_.single_values_factor);
    }
    // The narrowest tile fetches so fast that many blocks crowd at the same rows of A.
    if (tile.rows > 4 * tile.columns)
      fetching += c_.crowded * sizeof(T) * std::min(8, (shape_.n - 1) / tile.columns) / 8;
    const double lines = tile.rows + tile.columns;
    const double by_tma = gemmlab::if_double_else_float<T>(c_.doubles_by_tma, c_.floats_by_tma);
    const double products = tiles::kStageDepth * tile.rows * tile.columns;
    return overlapped(products * card_.fp64_slowdown / c_.products_a_cycle +
                          lines * (is_aligned_ ? by_tma : c_.by_threads),
                      fetching);
  }

  [[nodiscard]] double working_cycles(const hopper::BlockTile& tile,
                                      const tiles::Schedule& schedule) const {
    const int teams = tile.teams();
    const double entries = tile.rows * tile.columns;
    const double step = step_cycles(tile);
    const double overhead =
        teams > 1 ? c_.next_piece_in_teams + entries * teams * c_.for_each_team : c_.next_piece;
    const auto rounds_of = [&](int pieces, int steps, double storing) {
      return gemmlab::ceil_div(pieces, card_.multiprocessors) *
             (gemmlab::round_up(steps, teams) * step + overhead + entries * storing);
    };
    const bool has_bands = teams == 1 && is_aligned_ && hopper::tma_can_move_c<T>(shape_);
    const double by_threads = (shape_.ldc | shape_.n) % 2 == 0 ? c_.in_pairs : c_.singly;
    return rounds_of(schedule.whole_tiles, schedule.steps, has_bands ? c_.in_bands : by_threads) +
           rounds_of(schedule.slots(), gemmlab::ceil_div(schedule.steps, schedule.parts), 0);
  }

  [[nodiscard]] double moving_cycles(const hopper::BlockTile& tile,
                                     const tiles::Schedule& schedule) const {
    constexpr std::size_t kSteadyTileBytes = 65536;  // larger tiles write C more slowly
    const bool writes_slowly = tile.rows * tile.columns * sizeof(T) > kSteadyTileBytes;
    const double writing = card_.copying_cycles(1.0 * matrices_ * sizeof(T) * shape_.m * shape_.n);
    return memory_cycles(card_, shape_, tile.rows, tile.columns, sizeof(T), c_.bytes_along_k,
                         schedule.pieces(), matrices_) +
           (writes_slowly ? c_.slower_writes_share * writing : 0);
  }

  [[nodiscard]] double adding_cycles(const tiles::Schedule& schedule) const {
    if (schedule.slots() == 0) return 0;
    const double entries = 1.0 * schedule.slots() * schedule.tile_rows * schedule.tile_columns;
    return c_.second_kernel + entries / c_.summed_a_cycle +
           (schedule.pieces() > 0.9 * card_.multiprocessors ? c_.late_start : 0);
  }

  gemmlab::LayoutShape shape_;
  int matrices_;
  bool is_fused_;
  Card card_;
  HopperConstants c_ = card_.constants.hopper;
  bool is_aligned_ = tiles::rows_are_aligned<T>(shape_);
};

}  // namespace models
