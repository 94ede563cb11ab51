// One stage of an FP64 pipeline on NVIDIA: 16 steps of k for a tile of C.
//
// Everything is in lines of 128 bytes. A has a line for each row; B is cut into panels of 16
// columns, with a line for each k. Packet p of line r sits at p ^ (r % 8), which is the 128-byte
// swizzle of Hopper's copy engine, and keeps every read free of bank conflicts.
#pragma once

#include <gemmlab/instructions/async_copy.hpp>

#include "orders.hpp"
#include "packet.hpp"

namespace tiles {

inline constexpr int kStageDepth = 16;
inline constexpr int kPanelColumns = 16;

struct Line {
  Packet<double> packets[8];
};

template <int Rows, int Columns>
struct SwizzledStage {
  static_assert(Rows % 8 == 0 && Columns % kPanelColumns == 0,
                "rows come in 8s and columns in 16s");
  Line a[Rows];
  Line b[Columns / kPanelColumns][kStageDepth];
};

// Starts copying `Lines` rows of 16 values. `rows` and `columns` say how much of the matrix lies
// beyond `corner`; the rest is filled with zeros. `thread` counts within the copying threads.
template <int Lines, int Threads, bool Aligned>
__device__ inline void copy_lines_async(Line* lines, const double* corner, std::int64_t pitch,
                                        int rows, int columns, int thread) {
  constexpr int kWidth = Aligned ? 2 : 1;
  constexpr int kLinesPerPass = Threads * kWidth / 16;
  static_assert(kLinesPerPass % 8 == 0 && Lines % kLinesPerPass == 0,
                "a thread's swizzle must be the same in every pass");
  const int first_line = thread / (16 / kWidth);
  const int column = thread % (16 / kWidth) * kWidth;
  const int bytes = 8 * max(0, min(kWidth, columns - column));
  double* to = &lines[first_line].packets[column / 2 ^ first_line % 8].at[column % 2];
  const double* from = corner + first_line * pitch + column;
#pragma unroll
  for (int line = 0; line < Lines; line += kLinesPerPass) {
    gemmlab::nvidia::copy_async<8 * kWidth>(to + line * 16, from + line * pitch,
                                            first_line + line < rows ? bytes : 0);
  }
}

// The same from a column-major matrix, one value a copy. A warp takes two columns of 16 lines,
// which are two whole segments of global memory and, through the swizzle, all the banks twice.
template <int Lines, int Threads>
__device__ inline void copy_columns_async(Line* lines, const double* corner, std::int64_t pitch,
                                          int rows, int columns, int thread) {
  constexpr int kColumnsPerPass = Threads / 16;
  static_assert(Lines % 16 == 0 && 16 % kColumnsPerPass == 0, "the threads must tile the lines");
  const int first_line = thread / 2 % 16;
#pragma unroll
  for (int pass = 0; pass < 16; pass += kColumnsPerPass) {
    const int column = pass + thread / 32 * 2 + thread % 2;
    double* to = &lines[first_line].packets[column / 2 ^ first_line % 8].at[column % 2];
    const double* from = corner + column * pitch + first_line;
#pragma unroll
    for (int line = 0; line < Lines; line += 16) {
      gemmlab::nvidia::copy_async<8>(to + line * 16, from + line,
                                     first_line + line < rows && column < columns ? 8 : 0);
    }
  }
}

template <int Threads, bool Aligned, class... Orders, int Rows, int Columns>
__device__ inline void copy_stage_async(SwizzledStage<Rows, Columns>& stage,
                                        const gemmlab::Gemm<double>& g, int row0, int column0,
                                        int k0, int thread) {
  if constexpr (kHolds<AByColumns, Orders...>) {
    copy_columns_async<Rows, Threads>(stage.a, g.a + k0 * g.lda + row0, g.lda, g.m - row0, g.k - k0,
                                      thread);
  } else {
    copy_lines_async<Rows, Threads, Aligned>(stage.a, g.a + row0 * g.lda + k0, g.lda, g.m - row0,
                                             g.k - k0, thread);
  }
#pragma unroll
  for (int panel = 0; panel < Columns / kPanelColumns; ++panel) {
    const int column = column0 + panel * kPanelColumns;
    if constexpr (kHolds<BByColumns, Orders...>) {
      copy_columns_async<kStageDepth, Threads>(stage.b[panel], g.b + column * g.ldb + k0, g.ldb,
                                               g.k - k0, g.n - column, thread);
    } else {
      copy_lines_async<kStageDepth, Threads, Aligned>(stage.b[panel], g.b + k0 * g.ldb + column,
                                                      g.ldb, g.k - k0, g.n - column, thread);
    }
  }
}

}  // namespace tiles
