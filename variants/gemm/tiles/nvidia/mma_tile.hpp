// One warp's part of C on NVIDIA's FP64 tensor cores. Operands in f32 are widened on the way in.
//
// Its rows and columns come in groups of eight. Where `Down` x `Across` warps share a block's tile,
// they take the groups in turn.
#pragma once

#include <gemmlab/instructions/mma.hpp>

#include "../packet.hpp"

namespace tiles {

template <int Rows, int Columns, int Down = 1, int Across = 1>
class MmaTile {
 public:
  static_assert(Rows % 16 == 0 && Columns % 8 == 0, "rows come in 16s and columns in 8s");
  static constexpr int kRows = Rows, kColumns = Columns, kDown = Down, kAcross = Across;
  static constexpr int kLanes = gemmlab::nvidia::kWarp;

  // For eight steps of k, a lane supplies two values from each of these lines. The four lanes that
  // share a line may divide the steps in any way, as long as it is the same for A and B.
  static constexpr int kLinesOfA = Rows / 8, kLinesOfB = Columns / 8;
  // Neighbouring lanes take rows that are four apart, so that in a swizzled copy of C their pairs
  // fall in different banks.
  __device__ static int line_of_a(int i) {
    return 8 * Down * i + lane_line() % 2 * 4 + lane_line() / 2;
  }
  __device__ static int line_of_b(int j) { return 8 * Across * j + lane_line(); }
  __device__ static int place_in_line() { return static_cast<int>(threadIdx.x % 4); }

  template <class T>
  __device__ void multiply(const Pair<T> (&a)[kLinesOfA], int j, Pair<T> b) {
#pragma unroll
    for (int i = 0; i < kLinesOfA; i += 2) {
      gemmlab::nvidia::mma_f64_16x8x8(sums_[i / 2][j],
                                      {a[i].first, a[i + 1].first, a[i].second, a[i + 1].second},
                                      {b.first, b.second});
    }
  }

  static constexpr int kPairs = kLinesOfA * kLinesOfB;
  static constexpr int kRowPartner = 4;  // lane ^ 4 has the same columns, in row ^ 4
  __device__ static int row(int index) { return line_of_a(index / kLinesOfB); }
  __device__ static int column(int index) {
    return 8 * Across * (index % kLinesOfB) + 2 * place_in_line();
  }
  [[nodiscard]] __device__ Pair<double> pair(int index) const {
    const int i = index / kLinesOfB;
    const double* four = sums_[i / 2][index % kLinesOfB];
    return {four[i % 2 * 2], four[i % 2 * 2 + 1]};
  }

 private:
  __device__ static int lane_line() { return static_cast<int>(threadIdx.x % kLanes / 4); }

  double sums_[kLinesOfA / 2][kLinesOfB][4] = {};
};

}  // namespace tiles
