// The time of matmul_direct's forms. A warp waits for each trip to memory, and the warps of a
// multiprocessor share its path to L2.
#pragma once

#include "../small/direct/forms.hpp"
#include "memory.hpp"
#include "search.hpp"

namespace models {

template <class T>
class Direct {
 public:
  static constexpr std::array kParams{"rows", "columns", "warps", "depth"};
  static constexpr std::size_t kForms = direct::kForms.size();
  static constexpr const char* kWhyNoFormRuns = "C has too many tiles for one grid";

  static std::array<int, 4> values_of(std::size_t index) {
    const direct::Form& form = direct::kForms.at(index);
    return {form.rows, form.columns, form.warps, form.depth};
  }

  Direct(const gemmlab::LayoutShape& shape, const Card& card) : shape_(shape), card_(card) {}

  [[nodiscard]] std::set<int> parts_to_try(std::size_t index) const {
    const direct::Form& form = direct::kForms.at(index);
    if (!tiles::TileGrid::can_number(shape_, form.rows, form.columns)) return {};
    return {1};
  }

  [[nodiscard]] Way way(std::size_t index, int /*parts*/) const {
    const direct::Form& form = direct::kForms.at(index);
    return {index, 1, form.is_staged() ? staged_cycles(form) : unstaged_cycles(form)};
  }

 private:
  [[nodiscard]] double tile_count(const direct::Form& form) const {
    return 1.0 * gemmlab::ceil_div(shape_.m, form.rows) * gemmlab::ceil_div(shape_.n, form.columns);
  }
  [[nodiscard]] bool stores_pairs() const { return (shape_.ldc | shape_.n) % 2 == 0; }

  [[nodiscard]] double with_memory(const direct::Form& form, double waiting, double working) const {
    return overlapped(overlapped(waiting, working),
                      memory_cycles(card_, shape_, form.rows, form.columns, sizeof(T),
                                    1.0 * form.depth * form.warps * sizeof(T), tile_count(form)));
  }

  [[nodiscard]] double staged_cycles(const direct::Form& form) const {
    constexpr double kSharedBytes = 220 << 10, kMostBlocks = 7;
    const StagedConstants& c = card_.constants.staged;
    const double entries = form.rows * form.columns;
    const double blocks_each = std::ceil(tile_count(form) / card_.multiprocessors);
    const double resident_blocks =
        std::min(kMostBlocks,
                 std::floor(kSharedBytes / ((form.rows + form.columns) * form.depth * sizeof(T))));
    const double steps = gemmlab::ceil_div(shape_.k, tiles::kStageDepth);
    const double multiplying =
        entries * tiles::kStageDepth * card_.fp64_slowdown / c.products_a_cycle;
    double loading = 0;
    for (const OperandUse& use : operand_uses(shape_, form.rows, form.columns)) {
      loading += use.tile_lines * gemmlab::if_double_else_float<T>(1.0, c.share_for_floats) *
                 (((shape_.lda | shape_.ldb) % 2 == 0 ? c.in_pairs : c.singly) +
                  (use.pitch * sizeof(T) % 32 == 0 ? 0 : c.misaligned));
    }
    const double waiting =
        std::ceil(blocks_each / resident_blocks) * steps * (c.step + multiplying);
    const double working =
        blocks_each * (steps * overlapped(multiplying, loading) +
                       entries * (c.stored + (stores_pairs() ? 0 : c.more_if_singly)));
    return c.launch + with_memory(form, waiting, working);
  }

  [[nodiscard]] double unstaged_cycles(const direct::Form& form) const {
    const double entries = form.rows * form.columns;
    const double lines = form.rows + form.columns;
    const double tiles_a_block = form.warps == 1 ? 4 : 1;
    const double blocks_each = std::ceil(tile_count(form) / tiles_a_block / card_.multiprocessors);

    const double registers = 16 + entries / 16 + lines * (1 + form.depth / 16.0);
    const double resident_blocks = std::floor(2048 / registers / (form.warps * tiles_a_block));
    const double trips = gemmlab::ceil_div(shape_.k, form.depth * form.warps);
    const double waiting =
        std::ceil(blocks_each / resident_blocks) *
        (c_.first_and_last + trips * (c_.trip + lines * form.depth * c_.trip_a_value));

    const double an_entry = form.warps * c_.for_each_warp + (stores_pairs() ? 0 : c_.stored_singly);
    const double multiplying =
        entries * shape_.k * card_.fp64_slowdown / card_.constants.hopper.products_a_cycle;
    const double working = blocks_each * tiles_a_block *
                           (overlapped(loading_cycles(form), multiplying) + entries * an_entry);
    return c_.launch + with_memory(form, waiting, working);
  }

  // For one tile.
  [[nodiscard]] double loading_cycles(const direct::Form& form) const {
    double cycles = 0;
    for (const OperandUse& use : operand_uses(shape_, form.rows, form.columns)) {
      const double along = (use.pitch | shape_.k) % 2 == 0 ? c_.in_pairs : c_.singly;
      cycles += use.tile_lines * shape_.k * (use.k_is_inner ? along : c_.across);
    }
    return cycles * gemmlab::if_double_else_float<T>(1.0, c_.share_for_floats);
  }

  gemmlab::LayoutShape shape_;
  Card card_;
  DirectConstants c_ = card_.constants.direct;
};

}  // namespace models
