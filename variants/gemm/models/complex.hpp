// The time of matmul_complex's forms.
#pragma once

#include "../complex/forms.hpp"
#include "memory.hpp"
#include "search.hpp"

namespace models {

template <class T>
class Complex {
 public:
  static constexpr std::array kParams{"rows", "columns"};
  static constexpr std::size_t kForms = as_real::kForms.size();
  static constexpr const char* kWhyNoFormRuns = "C has too many tiles for one grid";

  static std::array<int, 2> values_of(std::size_t index) {
    return {as_real::kForms.at(index).rows, as_real::kForms.at(index).columns};
  }

  Complex(const gemmlab::LayoutShape& shape, const Card& card) : shape_(shape), card_(card) {}

  [[nodiscard]] std::set<int> parts_to_try(std::size_t index) const {
    const auto [rows, columns] = values_of(index);
    if (!tiles::TileGrid::can_number(shape_, rows, columns)) return {};
    return {1};
  }

  [[nodiscard]] Way way(std::size_t index, int /*parts*/) const {
    const as_real::Form& form = as_real::kForms.at(index);
    const double tiles =
        1.0 * gemmlab::ceil_div(shape_.m, form.rows) * gemmlab::ceil_div(shape_.n, form.columns);
    const double blocks_each = std::ceil(tiles / card_.multiprocessors);
    const double steps = gemmlab::ceil_div(shape_.k, as_real::kStageDepth);
    const double entries = form.rows * form.columns;
    const double multiplying =
        4 * entries * as_real::kStageDepth * card_.fp64_slowdown / c_.products_a_cycle;
    const double fetching =
        (form.rows + form.columns) * as_real::kStageDepth * sizeof(T) / c_.fetched_bytes_a_cycle;
    // Each of a multiprocessor's four tensor cores serves its own warps.
    const double waiting = std::ceil(blocks_each / form.resident_blocks) * steps *
                           (c_.step + multiplying * 4 / (form.down * form.across));
    const double working =
        blocks_each * (steps * overlapped(multiplying, fetching) + entries * c_.stored);
    const double moving = memory_cycles(card_, shape_, form.rows, form.columns, sizeof(T),
                                        as_real::kStageDepth * sizeof(T), tiles);
    return {index, 1, c_.launch + overlapped(overlapped(waiting, working), moving)};
  }

 private:
  gemmlab::LayoutShape shape_;
  Card card_;
  ComplexConstants c_ = card_.constants.complex;
};

}  // namespace models
