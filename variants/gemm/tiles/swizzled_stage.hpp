// One stage of a pipeline on NVIDIA: 16 steps of k for a tile of C.
//
// Each operand is cut into squares of 16 lines by 16 steps, and a square keeps the order that it
// has in global memory. So one stage, and one kernel, serves every layout.
#pragma once

#include <gemmlab/instructions/async_copy.hpp>

#include "lines.hpp"
#include "schedule.hpp"

namespace tiles {

template <class T>
struct alignas(16) Square {
  static constexpr int kSide = kStageDepth;

  // Hopper's copy engine shuffles the 16-byte chunks like this, to spread them over the banks.
  __device__ static int byte_of(int outer, int inner) {
    constexpr int kSize = sizeof(T);
    const int byte = (outer * kSide + inner) * kSize;
    return byte ^ (byte / 128 % kSize) * 16;
  }

  unsigned char bytes[kSide * kSide * sizeof(T)];
};

template <class T, int Rows, int Columns>
struct SwizzledStage {
  static_assert(Rows % 16 == 0 && Columns % 16 == 0, "rows and columns come in 16s");
  Square<T> a[Rows / 16], b[Columns / 16];
};

inline constexpr int kCopyingThreads = 128;

// Starts copying the squares from `line0` and `k0` on, `Width` values at a time. Whatever lies
// outside the matrix is filled with zeros. `thread` counts within the copying threads.
template <int Width, class T, int Count>
__device__ inline void copy_squares_async(Square<T> (&squares)[Count], const Lines<T>& lines,
                                          int line0, int k0, int thread) {
  constexpr int kSide = Square<T>::kSide;
  constexpr int kOuterStep = kCopyingThreads * Width / kSide;
  static_assert(kSide % kOuterStep == 0, "the threads must tile a square");
  const int inner = thread * Width % kSide;
#pragma unroll
  for (int pass = 0; pass < kSide; pass += kOuterStep) {
    const int outer = pass + thread * Width / kSide;
    const int line = lines.k_is_inner ? outer : inner;
    const int step = lines.k_is_inner ? inner : outer;
    const int steps_left = lines.length - k0 - step;
    const int lines_left = steps_left > 0 ? lines.count - line0 - line : 0;
    const T* from = lines.at(line0, k0) + outer * lines.pitch + inner;
#pragma unroll
    for (int i = 0; i < Count; ++i, from += kSide * lines.line_step()) {
      const int left = lines_left - kSide * i;
      const int present = Width == 1 ? 1 : min(Width, lines.k_is_inner ? steps_left : left);
      gemmlab::nvidia::copy_async<Width * sizeof(T)>(
          &squares[i].bytes[Square<T>::byte_of(outer, inner)], from,
          left > 0 ? present * static_cast<int>(sizeof(T)) : 0);
    }
  }
}

// An operand with an even pitch is copied two values at a time.
template <class T, int Rows, int Columns>
__device__ inline void copy_stage_async(SwizzledStage<T, Rows, Columns>& stage,
                                        const gemmlab::LayoutGemm<T>& g, TilePlace place, int step,
                                        int thread) {
  const auto copy = [&](auto& squares, const Lines<T>& lines, int line0) {
    if ((lines.pitch & 1) == 0) {
      copy_squares_async<2>(squares, lines, line0, step * kStageDepth, thread);
    } else {
      copy_squares_async<1>(squares, lines, line0, step * kStageDepth, thread);
    }
  };
  copy(stage.a, rows_of_a(g), place.row * Rows);
  copy(stage.b, columns_of_b(g), place.column * Columns);
}

}  // namespace tiles
