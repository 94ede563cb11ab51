// Deals the work to persistent blocks. Tiles go out whole while they fill every multiprocessor.
// The tiles that are left would idle most of the card, so each is cut along k into equal parts.
// Equal, aligned parts keep the blocks in step, and so sharing A and B in L2.
#pragma once

#include "../tiles/swizzled_stage.hpp"
#include "../tiles/tile_order.hpp"

namespace hopper {

struct Piece {
  tiles::TilePlace place;
  int first_step, end_step;
  int slot;  // where its partial sums go, or negative for a whole tile
};

struct Schedule {
  tiles::TileGrid grid;
  int steps;  // stages along k
  int whole_tiles;
  int parts;  // for each of the others

  static Schedule over(const gemmlab::Shape& shape, int rows, int columns, int blocks, int parts) {
    const auto grid = tiles::TileGrid::over(shape, rows, columns);
    const int steps = gemmlab::ceil_div(shape.k, tiles::kStageDepth);
    parts = std::min({parts, steps, blocks});
    return {grid, steps, parts > 1 ? grid.count() / blocks * blocks : grid.count(), parts};
  }

  [[nodiscard]] __host__ __device__ int cut_tiles() const { return grid.count() - whole_tiles; }
  [[nodiscard]] __host__ __device__ int slots() const { return cut_tiles() * parts; }
  [[nodiscard]] __host__ __device__ int pieces() const { return whole_tiles + slots(); }

  [[nodiscard]] __device__ Piece piece(int index) const {
    if (index < whole_tiles) return {grid.place(index), 0, steps, -1};
    const int slot = index - whole_tiles;
    const int part = slot / cut_tiles();
    const auto start_of = [&](int number) {
      return number * (steps / parts) + min(number, steps % parts);
    };
    return {grid.place(whole_tiles + slot % cut_tiles()), start_of(part), start_of(part + 1), slot};
  }
};

}  // namespace hopper
