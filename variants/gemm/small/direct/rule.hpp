// The forms of the direct kernel on NVIDIA, and a model of the time that each would take.
#pragma once

#include <array>

#include "../../tiles/time_model.hpp"

namespace direct {

inline constexpr int kTileRows = 16;

struct Form {
  int columns;
  int warps;  // that split k for one tile
  int depth;  // the values of k that a warp asks for at once
};

inline constexpr auto kForms = std::to_array<Form>(
    {{8, 4, 8}, {8, 8, 16}, {8, 8, 32}, {16, 1, 16}, {16, 4, 16}, {16, 8, 32}, {32, 8, 32}});

// These shapes go to matrix_vector.hpp, which no kernel with tiles beats.
inline bool is_matrix_vector(const gemmlab::Shape& shape) { return shape.m == 1 || shape.n == 1; }

// A warp waits for each trip to memory, and the warps of a multiprocessor share its path to L2.
template <class T>
double modelled_cycles(const gemmlab::LayoutShape& shape, const Form& form, int multiprocessors) {
  constexpr double kLaunch = 6850, kFirstAndLast = 550, kTrip = 400, kTripAValue = 1.1;
  // These are cycles for each value that is loaded: across lines, along them in pairs, and along
  // them singly.
  constexpr double kAcross = 0.28, kInPairs = 0.23, kSingly = 0.3, kShareForFloats = 0.78;
  // These are cycles for each entry of a tile.
  constexpr double kForEachWarp = 0.49, kStoredSingly = 0.08;

  const double entries = kTileRows * form.columns;
  const double lines = kTileRows + form.columns;
  const double tiles_a_block = form.warps == 1 ? 4 : 1;
  const double tile_count =
      1.0 * gemmlab::ceil_div(shape.m, kTileRows) * gemmlab::ceil_div(shape.n, form.columns);
  const double blocks_each = std::ceil(tile_count / tiles_a_block / multiprocessors);

  const double registers = 16 + entries / 16 + lines * (1 + form.depth / 16.0);
  const double resident_blocks = std::floor(2048 / registers / (form.warps * tiles_a_block));
  const double trips = gemmlab::ceil_div(shape.k, form.depth * form.warps);
  const double waiting = std::ceil(blocks_each / resident_blocks) *
                         (kFirstAndLast + trips * (kTrip + lines * form.depth * kTripAValue));

  double loading = 0;
  for (const tiles::OperandUse& use : tiles::operand_uses(shape, kTileRows, form.columns)) {
    const double each = !use.k_is_inner                  ? kAcross
                        : (use.pitch | shape.k) % 2 == 0 ? kInPairs
                                                         : kSingly;
    loading += use.tile_lines * shape.k * each * (sizeof(T) == 4 ? kShareForFloats : 1);
  }
  const double an_entry =
      form.warps * kForEachWarp + ((shape.ldc | shape.n) % 2 == 0 ? 0 : kStoredSingly);
  const double working = blocks_each * tiles_a_block * (loading + entries * an_entry);
  const double memory = tiles::memory_cycles(shape, kTileRows, form.columns, sizeof(T),
                                             1.0 * form.depth * form.warps * sizeof(T));
  return kLaunch + tiles::overlapped(tiles::overlapped(waiting, working), memory);
}

struct Choice {
  std::size_t form = 0;  // in kForms
  double cycles = INFINITY;
};

// Picks the fastest form that matches `wanted`, in which 0 matches anything.
template <class T>
Choice choose_form(const gemmlab::LayoutShape& shape, int multiprocessors, Form wanted = {}) {
  const auto fits = [](int asked, int built) { return asked == 0 || asked == built; };
  Choice best;
  std::string built;
  for (std::size_t index = 0; index < kForms.size(); ++index) {
    const Form& form = kForms.at(index);
    built += (built.empty() ? "" : ", ") + std::to_string(form.columns) + "/" +
             std::to_string(form.warps) + "/" + std::to_string(form.depth);
    if (!fits(wanted.columns, form.columns) || !fits(wanted.warps, form.warps) ||
        !fits(wanted.depth, form.depth))
      continue;
    const double cycles = modelled_cycles<T>(shape, form, multiprocessors);
    if (cycles < best.cycles) best = {index, cycles};
  }
  if (std::isinf(best.cycles))
    throw gemmlab::Declined("its forms, as columns/warps/depth, are " + built);
  return best;
}

}  // namespace direct
