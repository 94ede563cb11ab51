// Deals out the tiles of C, or of each C of a batch, to blocks. Tiles stay whole as long as they
// fill every multiprocessor. Those that are left over would leave most of the card idle, so each is
// cut along k into equal parts. Equal parts keep the blocks at the same k, so that they share A and
// B in L2.
#pragma once

#include "tile_order.hpp"

namespace tiles {

inline constexpr int kStageDepth = 16;        // values of k in one step
inline constexpr int kMostRoundsOfParts = 3;  // which bounds the workspace

// One block's unit of work: a whole tile, or one part of a tile that was cut along k.
struct Piece {
  int matrix;
  TilePlace place;
  int first_step, end_step;
  int slot;  // where its partial sums go, or negative for a whole tile
};

struct Schedule {
  int tile_rows, tile_columns;
  TileGrid grid;  // of one matrix
  int tiles;      // of all
  Divisor by_tiles_of_one;
  int steps;
  int whole_tiles;
  int parts;  // for each of the others
  Divisor by_cut_tiles;
  int part_steps, longer_parts;  // the first parts have one step more

  // `blocks` run at once.
  static Schedule over(const gemmlab::Shape& shape, int matrices, int rows, int columns, int blocks,
                       int parts, int depth = kStageDepth) {
    if (!TileGrid::can_number(shape, rows, columns, matrices))
      throw gemmlab::Declined("C has too many tiles for one grid");
    return of(TileGrid::over(shape, rows, columns), matrices, rows, columns,
              gemmlab::ceil_div(shape.k, depth), blocks, parts);
  }

  __host__ __device__ static Schedule of(const TileGrid& grid, int matrices, int rows, int columns,
                                         int steps, int blocks, int parts) {
    parts = std::min(parts, std::min(steps, blocks));
    const int tiles = matrices * grid.count();
    const int cut_tiles = parts > 1 ? tiles % blocks : 0;
    return {rows,
            columns,
            grid,
            tiles,
            Divisor(grid.count()),
            steps,
            tiles - cut_tiles,
            parts,
            Divisor(cut_tiles),
            steps / parts,
            steps % parts};
  }

  [[nodiscard]] __host__ __device__ int cut_tiles() const { return tiles - whole_tiles; }
  [[nodiscard]] __host__ __device__ int slots() const { return cut_tiles() * parts; }
  [[nodiscard]] __host__ __device__ int pieces() const { return whole_tiles + slots(); }

  [[nodiscard]] __device__ Piece piece(int index) const {
    const int slot = index - whole_tiles;
    if (slot < 0) return piece_of(index, 0, steps, slot);
    const int part = by_cut_tiles.quotient(slot);
    const auto start_of = [&](int number) {
      return number * part_steps + min(number, longer_parts);
    };
    return piece_of(index - part * cut_tiles(), start_of(part), start_of(part + 1), slot);
  }

  // All of one of the tiles that were cut.
  [[nodiscard]] __device__ Piece cut_tile(int number) const {
    return piece_of(whole_tiles + number, 0, steps, number);
  }

  [[nodiscard]] __device__ Piece piece_of(int tile, int first_step, int end_step, int slot) const {
    return {by_tiles_of_one.quotient(tile), grid.place(by_tiles_of_one.remainder(tile)), first_step,
            end_step, slot};
  }
};

}  // namespace tiles
