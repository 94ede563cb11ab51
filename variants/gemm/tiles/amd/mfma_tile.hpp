// One wave's part of C on AMD's matrix cores.
//
// The instruction wants A[l % 16][l / 16] and B[l / 16][l % 16] from lane l. Two renumberings,
// which cost nothing, turn all of those single loads into 16-byte ones:
//   - in step s, lane group q = l / 16 supplies k = 4q + s, so its four values of A are adjacent;
//   - two instructions side by side take the even and the odd columns of 32.
#pragma once

#include <gemmlab/gemm.hpp>
#include <gemmlab/instructions/mfma.hpp>

#include "../packet.hpp"
#include "../schedule.hpp"

namespace tiles {

inline constexpr int kMfmaDepth = kStageDepth;

// A lane's values of A for one tile of k. They never pass through LDS.
template <int Rows>
struct MfmaRowsOfA {
  Packet<double> at[Rows / 16][2];
};

// No padding or swizzle is needed. The eight lanes that LDS serves together cover eight
// neighbouring packets, from one row or from two rows a multiple of 128 bytes apart.
template <int Columns>
using MfmaTileOfB = Packet<double>[kMfmaDepth][Columns / 2];

template <int Rows, int Columns>
class MfmaTile {
 public:
  static_assert(Rows % 16 == 0 && Columns % 32 == 0, "a wave takes rows in 16s and columns in 32s");

  static constexpr int kRows = Rows, kColumns = Columns;
  static constexpr int kLanes = gemmlab::amd::kWave;

  __device__ static int lane_index() { return static_cast<int>(threadIdx.x) % 16; }
  __device__ static int lane_group() { return static_cast<int>(threadIdx.x) / 16 % 4; }

  __device__ void multiply(const MfmaRowsOfA<Rows>& a, const MfmaTileOfB<Columns>& b_tile) {
#pragma unroll
    for (int step = 0; step < 4; ++step) {
#pragma unroll
      for (int j = 0; j < Columns / 32; ++j) {
        const Packet<double> b = b_tile[4 * lane_group() + step][16 * j + lane_index()];
#pragma unroll
        for (int i = 0; i < Rows / 16; ++i) {
          const double left = a.at[i][step / 2].at[step % 2];
          gemmlab::amd::mfma_f64_16x16x4(sums_[i][2 * j], left, b.at[0]);
          gemmlab::amd::mfma_f64_16x16x4(sums_[i][2 * j + 1], left, b.at[1]);
        }
      }
    }
  }

  // For operands that come straight from global memory. Over eight steps of k, a lane supplies two
  // values from each of these lines.
  static constexpr int kLinesOfA = Rows / 16, kLinesOfB = Columns / 16;
  __device__ static int line_of_a(int i) { return 16 * i + lane_index(); }
  __device__ static int line_of_b(int j) { return j / 2 * 32 + 2 * lane_index() + j % 2; }
  __device__ static int place_in_line() { return lane_group(); }

  __device__ void multiply(const Pair<double> (&a)[kLinesOfA], int j, Pair<double> b) {
#pragma unroll
    for (int i = 0; i < kLinesOfA; ++i) {
      gemmlab::amd::mfma_f64_16x16x4(sums_[i][j], a[i].first, b.first);
      gemmlab::amd::mfma_f64_16x16x4(sums_[i][j], a[i].second, b.second);
    }
  }

  static constexpr int kPairsARow = Columns / 32;
  static constexpr int kPairs = Rows / 4 * kPairsARow;
  static constexpr int kRowPartner = 0;
  __device__ static int row(int index) { return index / kPairsARow * 4 + lane_group(); }
  __device__ static int column(int index) { return index % kPairsARow * 32 + 2 * lane_index(); }
  [[nodiscard]] __device__ Pair<double> pair(int index) const {
    const int i = index / kPairsARow;
    const int j = index % kPairsARow * 2;
    return {sums_[i / 4][j][i % 4], sums_[i / 4][j + 1][i % 4]};
  }

 private:
  gemmlab::amd::Double4 sums_[Rows / 16][Columns / 16] = {};
};

}  // namespace tiles
