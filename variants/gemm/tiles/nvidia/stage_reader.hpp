// Feeds a warp's MmaTile from a SwizzledStage.
#pragma once

#include "mma_tile.hpp"
#include "swizzled_stage.hpp"

namespace tiles {

// A lane's values of one operand, for a warp that takes every `Stride`th group of eight lines.
// The operand's order changes only the offsets, so the main loop is the same for both.
template <class T, int Stride>
struct LineReader {
  static_assert(Stride == 1 || Stride % 2 == 0, "or the warp would see both halves of a square");
  static constexpr int kSquareBytes = sizeof(Square<T>);

  // The four lanes of a line start at steps 0, 5, 14 and 11 of k, and each reads the aligned group
  // of four around its start. That order has no bank conflicts in either layout, for double or
  // float.
  __device__ LineReader(bool k_is_inner, int first_line, int place_in_line) {
    const int first_step = place_in_line % 2 * 5 ^ place_in_line / 2 * 14;
#pragma unroll
    for (int i = 0; i < kOffsets; ++i) {
      const int line = first_line + i / 4 * 8;
      const int step = first_step ^ i % 4;
      offsets[i] = line / 16 * kSquareBytes + (k_is_inner ? Square<T>::byte_of(line % 16, step)
                                                          : Square<T>::byte_of(step, line % 16));
    }
  }

  // Reads two values of the lane's line `i`, from the first or the second half of the stage.
  [[nodiscard]] __device__ Pair<T> read(const void* stage, int i, int half) const {
    const char* square = static_cast<const char*>(stage) + i * Stride / 2 * kSquareBytes;
    const int* two = &offsets[i * Stride % 2 * 4 + 2 * half];
    return {*reinterpret_cast<const T*>(square + two[0]),
            *reinterpret_cast<const T*>(square + two[1])};
  }

  static constexpr int kOffsets = Stride == 1 ? 8 : 4;
  int offsets[kOffsets];
};

template <class T, class Tile>
struct StageReader {
  // `row` and `column` are the warp's first, within the block's tile.
  __device__ StageReader(gemmlab::GemmLayout layout, int row, int column)
      : a(!layout.a_by_columns, row + Tile::line_of_a(0), Tile::place_in_line()),
        b(layout.b_by_columns, Tile::kDown * Tile::kRows + column + Tile::line_of_b(0),
          Tile::place_in_line()) {}

  // For eight steps: all of A's lines, and the first of B's.
  template <int LinesOfB>
  struct Operands {
    Pair<T> a[Tile::kLinesOfA], b[LinesOfB];
  };

  // The head is what the first instructions on a stage need, so it can be read ahead.
  static constexpr int kHeadLines = 2;
  using Head = Operands<kHeadLines>;

  template <int LinesOfB>
  __device__ void read(Operands<LinesOfB>& operands, const void* stage, int half = 0) const {
#pragma unroll
    for (int i = 0; i < Tile::kLinesOfA; ++i) operands.a[i] = a.read(stage, i, half);
#pragma unroll
    for (int j = 0; j < LinesOfB; ++j) operands.b[j] = b.read(stage, j, half);
  }

  // Just past halfway, when nothing more is read from this stage, it calls `after_reading`. A
  // caller that reads the next stage's head there never leaves the tensor cores waiting.
  template <class Action>
  __device__ void multiply(Tile& tile, const void* stage, const Head& head,
                           Action after_reading) const {
#pragma unroll
    for (int j = 0; j < Tile::kLinesOfB; ++j)
      tile.multiply(head.a, j, j < kHeadLines ? head.b[j] : b.read(stage, j, 0));
    Operands<Tile::kLinesOfB> second;
    read(second, stage, 1);
#pragma unroll
    for (int j = 0; j < Tile::kLinesOfB; ++j) {
      if (j == 1) after_reading();
      tile.multiply(second.a, j, second.b[j]);
    }
  }

  __device__ void multiply(Tile& tile, const void* stage) const {
    Head head;
    read(head, stage);
    multiply(tile, stage, head, [] {});
  }

  LineReader<T, Tile::kDown> a;
  LineReader<T, Tile::kAcross> b;
};

}  // namespace tiles
