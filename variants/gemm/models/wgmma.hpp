// The time of matmul_wgmma, for each tile, pairing and number of parts along k.
#pragma once

#include "../hopper/half/tiling.hpp"
#include "memory.hpp"
#include "search.hpp"

namespace models {

class Wgmma {
 public:
  static constexpr std::array kParams{"tile_m", "tile_n", "pairing"};
  static constexpr std::size_t kPairings = 3, kForms = wgmma::kBlockTiles.size() * kPairings;
  static constexpr const char* kWhyNoFormRuns =
      "a tile of 32 columns needs a column-major B, a bias or an activation needs one of 64x64, "
      "128x128 or 128x256, and the tiles of C must fit one grid";

  static wgmma::Tiling tiling_of(const Way& way) {
    return {way.form / kPairings, static_cast<Shares>(way.form % kPairings), way.parts};
  }
  static std::array<int, 3> values_of(std::size_t form) {
    const wgmma::Tiling tiling = tiling_of({form});
    return {tiling.tile().rows, tiling.tile().columns, static_cast<int>(tiling.shares) + 1};
  }

  Wgmma(const gemmlab::LayoutShape& shape, const Card& card, int matrices = 1,
        bool is_fused = false)
      : shape_(shape), matrices_(matrices), is_fused_(is_fused), card_(card) {}

  static Wgmma for_8_bits(const gemmlab::Product& product, const Card& card) {
    Wgmma model(wgmma::in_16_bit_units(product), card);
    model.is_8_bit_ = true;
    return model;
  }

  [[nodiscard]] std::set<int> parts_to_try(std::size_t form) const {
    const wgmma::Tiling whole = tiling_of({form});
    const wgmma::BlockTile tile = whole.tile();
    if ((is_fused_ && !tile.can_fuse()) ||
        (!shape_.layout.b_by_columns && tile.columns % wgmma::kDepth != 0) ||
        !tiles::TileGrid::can_number(shape_, tile.rows, tile.columns, matrices_))
      return {};
    return numbers_of_parts(whole.schedule(shape_, matrices_, clusters_of(whole)),
                            clusters_of(whole));
  }

  [[nodiscard]] Way way(std::size_t form, int parts) const {
    const wgmma::Tiling tiling = tiling_of({form, parts});
    const wgmma::BlockTile tile = tiling.tile();
    const int clusters = clusters_of(tiling);
    const tiles::Schedule schedule = tiling.schedule(shape_, matrices_, clusters);
    const double step =
        tile.slices() * (slice_cycles(tiling, std::min(1.0, 1.0 * schedule.pieces() / clusters)) +
                         (is_8_bit_ ? c_.promoting : 0));
    const auto rounds_of = [&](int pieces, int steps) {
      return gemmlab::ceil_div(pieces, clusters) *
             (steps * step + c_.next_piece + tile.rows * tile.columns * c_.stored);
    };
    const double working =
        rounds_of(schedule.whole_tiles, schedule.steps) +
        rounds_of(schedule.slots(), gemmlab::ceil_div(schedule.steps, schedule.parts));
    const double summed = 1.0 * schedule.slots() * std::min(schedule.tile_rows, shape_.m) *
                          std::min(schedule.tile_columns, shape_.n);
    const double launch = c_.launch + (tiling.shares == Shares::kNothing ? 0 : c_.pairing);
    return {form, schedule.parts,
            launch + lines_of_slice(tile) * tile.slices() * c_.first_fetch +
                overlapped(working, moving_cycles(schedule)) +
                (is_8_bit_ ? tile.rows * tile.columns * c_.last_stored : 0) +
                (summed > 0 ? c_.second_kernel + summed / c_.summed_a_cycle : 0)};
  }

 private:
  using Shares = wgmma::Shares;

  [[nodiscard]] int clusters_of(const wgmma::Tiling& tiling) const {
    return card_.multiprocessors / tiling.cluster_blocks();
  }

  // Counts the lines of A and B that a block receives for one slice.
  [[nodiscard]] double lines_of_slice(wgmma::BlockTile tile) const {
    return (shape_.layout.a_by_columns ? tile.rows : std::min(tile.rows, shape_.m)) +
           (shape_.layout.b_by_columns ? std::min(tile.columns, shape_.n) : tile.columns);
  }

  // The tensor cores work on one slice while the next ones are fetched. `busy` is the share of the
  // multiprocessors that compete for L2.
  [[nodiscard]] double slice_cycles(const wgmma::Tiling& tiling, double busy) const {
    const wgmma::BlockTile tile = tiling.tile();
    double fetching =
        lines_of_slice(tile) * (c_.arriving + (tiling.shares == Shares::kA ? c_.if_sharing_a : 0));
    Shares operand = Shares::kA;
    for (const OperandUse& use : operand_uses(shape_, tile.rows, tile.columns)) {
      const double lines = use.tile_lines / (tiling.shares == operand ? 2 : 1);
      fetching +=
          lines * (busy * c_.fetching + (use.pitch % wgmma::kDepth == 0 ? 0 : c_.misaligned));
      operand = Shares::kB;
    }
    return overlapped(tile.rows * tile.columns / c_.entries_a_cycle +
                          (tile.rows == wgmma::kGroupRows ? c_.for_lone_group : 0),
                      fetching);
  }

  [[nodiscard]] double moving_cycles(const tiles::Schedule& schedule) const {
    const double a = 2.0 * shape_.m * shape_.k;
    const double b = 2.0 * shape_.n * shape_.k;
    // The larger an operand, the less of it L2 still has for its next reader.
    const auto again = [&](double bytes, int readers) {
      return bytes * (readers - 1) * std::min(1.0, bytes / 30e6) / c_.read_again_a_cycle;
    };
    return card_.copying_cycles(std::max(0.0, matrices_ * (a + b) - c_.kept_bytes)) /
               c_.reading_share +
           card_.copying_cycles(2.0 * matrices_ * shape_.m * shape_.n) / c_.writing_share +
           matrices_ * (again(a, schedule.grid.columns) + again(b, schedule.grid.rows));
  }

  gemmlab::LayoutShape shape_;
  int matrices_;
  bool is_fused_, is_8_bit_ = false;
  Card card_;
  WgmmaConstants c_ = card_.constants.wgmma;
};

}  // namespace models
