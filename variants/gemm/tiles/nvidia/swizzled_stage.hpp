// One stage of a pipeline on NVIDIA: some steps of k for a tile of C.
//
// Each operand is cut into squares of 16 lines by 16 steps, or of 64 in a 16-bit type. A square
// keeps the order that it has in global memory. So one stage, and one kernel, serves every layout.
#pragma once

#include <gemmlab/instructions/async_copy.hpp>

#include "../lines.hpp"
#include "../schedule.hpp"

namespace tiles {

template <class T>
struct alignas(16) Square {
  static_assert(sizeof(T) <= 2 || std::is_floating_point_v<T>, "this type needs a side");
  static constexpr int kSide = sizeof(T) <= 2 ? 128 / sizeof(T) : kStageDepth;

  // Hopper's TMA shuffles the 16-byte chunks like this, to spread them over the banks.
  __device__ static int byte_of(int outer, int inner) {
    constexpr int kSize = sizeof(T), kChunksARow = kSide * kSize / 16;
    const int byte = (outer * kSide + inner) * kSize;
    return byte ^ (byte / 128 % kChunksARow) * 16;
  }

  unsigned char bytes[kSide * kSide * sizeof(T)];
};

template <class T, int Rows, int Columns>
struct SwizzledStage {
  static constexpr int kSide = Square<T>::kSide;
  static_assert(Rows % kSide == 0 && Columns % kSide == 0,
                "rows and columns come in whole squares");
  Square<T> a[Rows / kSide], b[Columns / kSide];
};

inline constexpr int kCopyingThreads = 128;

// One thread's part in copying an operand, stage after stage, `Width` values at a time. Whatever
// lies outside the matrix is filled with zeros.
template <class T, int Width>
class SquareCopier {
 public:
  // `thread` counts within the copying threads.
  __device__ SquareCopier(const Lines<T>& lines, int line0, int k0, int thread) : lines_(lines) {
    const int outer = thread * Width / kSide;
    const int inner = thread * Width % kSide;
    to_ = Square<T>::byte_of(outer, inner);
    from_ = lines.at(line0, k0) + outer * lines.pitch + inner;
    lines_left_ = lines.count - line0 - (lines.k_is_inner ? outer : inner);
    steps_left_ = lines.length - k0 - (lines.k_is_inner ? inner : outer);
  }

  template <int Count>
  __device__ void start_next(Square<T> (&squares)[Count]) {
#pragma unroll
    for (int outer = 0; outer < kSide; outer += kOuterStep) {
      const int steps = steps_left_ - (lines_.k_is_inner ? 0 : outer);
      const int lines = steps > 0 ? lines_left_ - (lines_.k_is_inner ? outer : 0) : 0;
      const T* from = from_ + outer * lines_.pitch;
#pragma unroll
      for (int i = 0; i < Count; ++i, from += kSide * lines_.line_step()) {
        const int present =
            Width == 1 ? 1 : min(Width, lines_.k_is_inner ? steps : lines - kSide * i);
        gemmlab::nvidia::copy_async<Width * sizeof(T)>(
            &squares[i].bytes[to_ + outer * kSide * sizeof(T)], from,
            lines > kSide * i ? present * static_cast<int>(sizeof(T)) : 0);
      }
    }
    from_ += kSide * lines_.k_step();
    steps_left_ -= kSide;
  }

 private:
  static constexpr int kSide = Square<T>::kSide;
  static constexpr int kOuterStep = kCopyingThreads * Width / kSide;
  static_assert(kOuterStep % 8 == 0 && kSide % kOuterStep == 0,
                "a thread's swizzle must not change");

  Lines<T> lines_;
  const T* from_;
  int to_, lines_left_, steps_left_;
};

template <class T, int Rows, int Columns, int Width>
struct StageCopier {
  __device__ StageCopier(const gemmlab::LayoutGemm<T>& g, TilePlace place, int first_step,
                         int thread)
      : a(rows_of_a(g), place.row * Rows, first_step * Square<T>::kSide, thread),
        b(columns_of_b(g), place.column * Columns, first_step * Square<T>::kSide, thread) {}

  __device__ void start_next(SwizzledStage<T, Rows, Columns>& stage) {
    a.start_next(stage.a);
    b.start_next(stage.b);
  }

  SquareCopier<T, Width> a, b;
};

// A block's main loop. It calls fill(stage) to start a stage's copies, some steps before it calls
// multiply(stage).
template <int Stages, class Fill, class Multiply>
__device__ inline void run_ring(int steps, Fill fill, Multiply multiply) {
  static_assert(Stages >= 2, "one stage is multiplied while another fills");
  // Past the end an empty group of copies is committed, so that the wait below always counts the
  // same number of groups.
  const auto start_filling = [&](int step) {
    if (step < steps) fill(step % Stages);
    gemmlab::nvidia::commit_copies();
  };
  for (int step = 0; step < Stages - 1; ++step) start_filling(step);
  for (int step = 0; step < steps; ++step) {
    // After the barrier this step's stage is full, and the last step's is free.
    gemmlab::nvidia::wait_for_copies<Stages - 2>();
    __syncthreads();
    start_filling(step + Stages - 1);
    multiply(step % Stages);
  }
}

}  // namespace tiles
