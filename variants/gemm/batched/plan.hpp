// How a block of matmul_batched lays out its work: the same tile of C, in each of several matrices.
// The sides are known only at run time, so a 20 x 20 matrix takes the room and the time of 24 x 24.
#pragma once

#include <bit>
#include <gemmlab/gemm.hpp>
#include <gemmlab/instructions/mma.hpp>
#include <numeric>

#include "../tiles/tile_order.hpp"

namespace batched {

inline constexpr int kMostThreads = 128, kLongestSide = 64;
inline constexpr int kMostBytes = 64 * 1024;  // of shared memory, which is all that AMD has
inline constexpr int kPadding = 8;            // Each side in shared memory is a multiple of this.

// One operand's tiles in shared memory, and how the threads share their copying. Its *lines* are
// those that lie contiguously in global memory.
struct Stage {
  void* global;
  std::int64_t pitch, batch_stride;
  bool is_listed, by_columns;
  int lines, length;
  int first_byte, matrix_step, line_step, entry_step, row_step, column_step;  // in shared memory
  int width;                    // entries that a thread moves at once
  int runs_shift, lines_shift;  // 2^shift threads lie along a line, and across a matrix's lines
};

// What a plan needs to know of the unit that multiplies.
struct Needs {
  int lanes;
  int rows, columns;  // of its part of a tile
  bool row_major;     // It cannot read a column-major stage, so the copies must transpose.
};

struct Plan {
  int rows, columns, depth;  // of a tile
  int threads = kMostThreads;
  int matrices = 1;  // in shared memory at once
  int turns = 1;     // in each of which a block takes that many
  Stage a = {}, b = {}, sums = {}, old = {};
  int shared_bytes = 0;
  tiles::TileGrid grid = {};
  int parts = 0;   // of a tile, for the unit
  int groups = 1;  // of matrices. A unit multiplies the same part in each matrix of a group.
  tiles::Divisor by_parts = {}, by_parts_across = {};

  Plan(const gemmlab::Product& product, Needs needs, int multiprocessors)
      : rows(padded(product.m)), columns(padded(product.n)), depth(padded(product.k)) {
    // Powers of two keep later tiles as aligned as the first.
    for (lay_out(product, needs); shared_bytes > kMostBytes; lay_out(product, needs)) {
      int& longer = depth >= rows ? depth : rows;
      longer = static_cast<int>(std::bit_ceil<unsigned>(longer)) / 2;
    }
    grid = tiles::TileGrid::over(product.shape(), rows, columns);
    // Several small blocks on a multiprocessor hide each other's waits. Finding its place costs a
    // thread more than moving a few runs does, so a block has few threads.
    constexpr int kBlocksEach = 8, kUsualBytes = 28 * 1024;
    const int most = std::max(1, product.batch_count / (kBlocksEach * multiprocessors));
    if (shared_bytes <= kUsualBytes && most > 1) threads = kMostThreads / 2;
    matrices =
        static_cast<int>(std::bit_floor<unsigned>(std::clamp(kUsualBytes / shared_bytes, 1, most)));
    turns = std::min(2, most / matrices);
    lay_out(product, needs);
    const int across = gemmlab::ceil_div(std::min(product.n, columns), needs.columns);
    parts = gemmlab::ceil_div(rows, needs.rows) * across;
    const int units = threads / needs.lanes;
    groups = std::min(matrices, units / std::gcd(parts, units));
    by_parts = tiles::Divisor(parts);
    by_parts_across = tiles::Divisor(across);
  }

 private:
  static int padded(int side) {
    return gemmlab::round_up(std::clamp(side, 1, +kLongestSide), kPadding);
  }

  void lay_out(const gemmlab::Product& product, Needs needs) {
    shared_bytes = 0;
    // Lines that are an odd number of units apart start on different banks.
    const int unit = std::max(4, static_cast<int>(16 / product.a.type.bytes()));
    const bool a_by_columns = product.a.by_columns(), b_by_columns = product.b.by_columns();
    a = add_stage(product.a, product.a.type, rows, depth, a_by_columns ? product.m : product.k,
                  unit, needs.row_major);
    b = add_stage(product.b, product.b.type, depth, columns, b_by_columns ? product.k : product.n,
                  unit, needs.row_major);
    sums = add_stage(product.c, product.sum, rows, columns, product.n, kPadding, false);
    if (product.beta != 0)
      old = add_stage(product.c, product.c.type, rows, columns, product.n, kPadding, false);
  }

  Stage add_stage(const gemmlab::StridedMatrix& operand, gemmlab::ElementType held, int height,
                  int breadth, int whole_length, int unit, bool row_major) {
    Stage stage{};
    stage.global = operand.start;
    stage.pitch = operand.pitch();
    stage.batch_stride = operand.batch_stride;
    stage.is_listed = operand.is_listed;
    stage.by_columns = operand.by_columns();
    stage.lines = stage.by_columns ? breadth : height;
    stage.length = stage.by_columns ? height : breadth;

    const bool transposes = stage.by_columns && row_major;
    const int inner = transposes ? stage.lines : stage.length;
    const int pitch = inner == kPadding ? inner : (inner / unit | 1) * unit;
    stage.line_step = transposes ? 1 : pitch;
    stage.entry_step = transposes ? pitch : 1;
    stage.row_step = stage.by_columns ? stage.entry_step : stage.line_step;
    stage.column_step = stage.by_columns ? stage.line_step : stage.entry_step;
    stage.matrix_step = pitch * (transposes ? stage.length : stage.lines) + unit;
    stage.first_byte = shared_bytes;
    shared_bytes += gemmlab::round_up<int>(matrices * stage.matrix_step * held.bytes(), 32);

    // The host cannot see how a listed matrix is aligned.
    const std::uint64_t bytes = operand.type.bytes();
    const std::uint64_t offsets = reinterpret_cast<std::uintptr_t>(operand.start) / bytes |
                                  stage.pitch | stage.batch_stride | whole_length;
    stage.width =
        transposes || stage.is_listed ? 1 : static_cast<int>(std::gcd(16 / bytes, offsets));
    const auto shift_for = [](int count) {
      return static_cast<int>(std::bit_width<unsigned>(count - 1));
    };
    stage.runs_shift = shift_for(stage.length / stage.width);
    const int left = shift_for(threads) - stage.runs_shift;
    // A thread takes few matrices and many lines of each, but its neighbours fill 64 bytes with it.
    const int fewest = shift_for(64 / static_cast<int>(stage.width * bytes)) - stage.runs_shift;
    stage.lines_shift = std::clamp(std::max(fewest, left - shift_for(matrices)), 0, left);
    return stage;
  }
};

}  // namespace batched
