// One warp's part of C on NVIDIA's FP64 tensor cores.
//
// It computes the transpose, with our B as the instruction's 16x8 operand, and renumbers k and
// the columns. Each 16-byte load from the stage then lands in two neighbouring operand registers:
//   - the instruction's rows g and g + 8 are columns 2g and 2g + 1 of a panel;
//   - its steps t and t + 4 are the two values of one packet along k. Lanes t = 0..3 take packets
//     {0, 3, 5, 6} and then {1, 2, 4, 7}, which spreads both operands over all the banks.
#pragma once

#include <gemmlab/instructions/mma.hpp>

#include "swizzled_stage.hpp"

namespace tiles {

template <int Rows, int Columns>
struct MmaTile {
  static_assert(Rows % 8 == 0 && Columns % kPanelColumns == 0,
                "rows come in 8s and columns in 16s");
  static constexpr int kRowGroups = Rows / 8;
  static constexpr int kPanels = Columns / kPanelColumns;

  __device__ static int lane_g() { return static_cast<int>(threadIdx.x % 32 / 4); }
  __device__ static int lane_t() { return static_cast<int>(threadIdx.x % 4); }

  // `a` is the warp's first line of A, and `b` the first line of its first panel.
  __device__ void multiply(const Line* a, const Line* b) {
    const int g = lane_g();
    const int t = lane_t();
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int packet = (2 * t + (t ^ t >> 1) % 2) ^ half;
      const int k = 2 * packet;
      Packet<double> rows[kRowGroups];
#pragma unroll
      for (int i = 0; i < kRowGroups; ++i) rows[i] = a[8 * i + g].packets[packet ^ g];
#pragma unroll
      for (int j = 0; j < kPanels; ++j) {
        const Packet<double> even = b[j * kStageDepth + k].packets[g ^ k % 8];
        const Packet<double> odd = b[j * kStageDepth + k + 1].packets[g ^ (k + 1) % 8];
        const double columns[4] = {even.at[0], even.at[1], odd.at[0], odd.at[1]};
#pragma unroll
        for (int i = 0; i < kRowGroups; ++i)
          gemmlab::nvidia::mma_f64_16x8x8(sums[i][j], columns, rows[i].at);
      }
    }
  }

  // Calls visit(row, column, first, second) for each of the lane's pairs of neighbouring sums.
  template <class Visit>
  __device__ void for_each_pair(Visit visit) const {
#pragma unroll
    for (int i = 0; i < 2 * kRowGroups; ++i) {
#pragma unroll
      for (int j = 0; j < kPanels; ++j) {
        visit(i / 2 * 8 + 2 * lane_t() + i % 2, j * kPanelColumns + 2 * lane_g(),
              sums[i / 2][j][i % 2], sums[i / 2][j][i % 2 + 2]);
      }
    }
  }

  double sums[kRowGroups][kPanels][4] = {};
};

}  // namespace tiles
