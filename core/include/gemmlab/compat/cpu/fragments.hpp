// A small matrix spread over the 32 lanes of a warp, as NVIDIA's mma.sync has it.
//
// It is cut into blocks of 8 x 8, or of 8 x 4 if it is that narrow, which are numbered down each
// column of blocks. Four lanes share each row of a block. B is held as its transpose.
#pragma once

#include <algorithm>
#include <array>

#include "wave.hpp"

namespace gemmlab::cpu {

inline constexpr int kWarpLanes = 32;

template <int Rows, int Columns>
struct FragmentLayout {
  static constexpr int kValues = Rows * Columns / kWarpLanes;  // of a lane
  static constexpr int kRun = std::min(Columns, 8) / 4;        // neighbours that a lane holds

  static constexpr int row(int lane, int value) { return value / kRun % (Rows / 8) * 8 + lane / 4; }
  static constexpr int column(int lane, int value) {
    return value / kRun / (Rows / 8) * 8 + lane % 4 * kRun + value % kRun;
  }
};

// The 32 lanes around this one. Where a wave has 64, each half is a warp.
inline int first_lane_of_warp() {
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  return static_cast<int>(thread % warpSize / kWarpLanes * kWarpLanes);
}
inline std::uint64_t lanes_of_warp() { return std::uint64_t{UINT32_MAX} << first_lane_of_warp(); }

// Adds A * B to a lane's `sums`. The lane first converts its values to the type of the sums, and
// orders them so that those of one row of A or column of B are neighbours.
template <int M, int N, int K, class Sum, class A, class B>
void multiply_fragments(Sum* sums, const A* a, const B* b) {
  constexpr int kSteps = K / 4;  // of a line, in one lane
  struct Operands {
    Sum a[M / 8][kSteps], b[N / 8][kSteps];
  } own;
  constexpr int kRun = FragmentLayout<M, K>::kRun;
  for (int step = 0; step < kSteps; ++step) {
    for (int i = 0; i < M / 8; ++i)
      own.a[i][step] = a[(step / kRun * M / 8 + i) * kRun + step % kRun];
    for (int j = 0; j < N / 8; ++j)
      own.b[j][step] = b[(step / kRun * N / 8 + j) * kRun + step % kRun];
  }
  const Meeting wave = meet(own, lanes_of_warp());
  const int lane = wave.lane % kWarpLanes;
  using D = FragmentLayout<M, N>;
  for (int value = 0; value < D::kValues; ++value) {
    const int row = D::row(lane, value);
    const int column = D::column(lane, value);
    Sum sum = sums[value];
    for (int sharer = wave.lane - lane; sharer < wave.lane - lane + 4; ++sharer) {
      sum = add_products<kSteps>(sum, wave.at<Operands>(row % 8 * 4 + sharer).a[row / 8],
                                 wave.at<Operands>(column % 8 * 4 + sharer).b[column / 8]);
    }
    sums[value] = sum;
  }
}

// A lane's part in moving a fragment: aligned runs of bytes, which the access checks see whole.
template <int Bytes>
struct alignas(Bytes) Chunk {
  unsigned char bytes[Bytes];
};

}  // namespace gemmlab::cpu
