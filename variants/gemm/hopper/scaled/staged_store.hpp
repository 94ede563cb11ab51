// Stores a warp's totals where TMA cannot: in a C of any type, at any alpha and beta.
// They pass through shared memory, so one short loop serves all tiles.
#pragma once

#include "job.hpp"

namespace wgmma {

class StagedStore {
 public:
  __device__ StagedStore(const ScaledJob& job, WarpBoxes& boxes)
      : job_(job), staged_(reinterpret_cast<Staged&>(boxes)) {}

  // The warp's corner is at this row and column of C. A C of integers gets the totals' bits.
  template <int Columns>
  __device__ __forceinline__ void store(WarpSums<Columns>& totals, int row, int column) const {
    constexpr int kWidth = std::min(Columns, kBoxColumns);
#pragma unroll 1
    for (int first = 0; first < Columns; first += kWidth) {
      __syncwarp();
#pragma unroll
      for (int i = 0; i < kWidth / 2; ++i)
        at(totals.row(i / 2), totals.column(i / 2) + i % 2) = totals.values[i];
      // Registers have no index at run time, so the next ones move up.
#pragma unroll
      for (int i = kWidth / 2; i < Columns / 2; ++i)
        totals.values[i - kWidth / 2] = totals.values[i];
      __syncwarp();
      store_staged(row, column + first, kWidth);
    }
  }

 private:
  using Staged = float[kWarpRows][kBoxColumns];

  // The columns are shuffled, so that the lanes of one store use different banks.
  [[nodiscard]] __device__ float& at(int row, int column) const {
    return staged_[row][column ^ (row % 4 * 8 + row / 4 % 2)];
  }

  __device__ __forceinline__ void store_staged(int row, int column, int width) const {
    const auto& g = job_.common.g;
    const auto store_as = [&]<class Out, class Sum>(Out /*element*/,
                                                    gemmlab::Epilogue<Sum> epilogue) {
      Out* corner = reinterpret_cast<Out*>(g.c) + row * g.ldc + column;
      const int rows = min(kWarpRows, g.m - row), columns = min(width, g.n - column);
      for (int j = static_cast<int>(threadIdx.x % 32); j < columns; j += 32) {
#pragma unroll 4
        for (int i = 0; i < rows; ++i)
          epilogue(std::bit_cast<Sum>(at(i, j)), corner[i * g.ldc + j]);
      }
    };
    const gemmlab::Epilogue<float> of_reals{g.alpha, g.beta};
    if (job_.is<gemmlab::BFloat16>(job_.of_c)) return store_as(gemmlab::BFloat16(), of_reals);
    if (job_.is<gemmlab::Half>(job_.of_c)) return store_as(gemmlab::Half(), of_reals);
    job_.is<float>(job_.of_c) ? store_as(float(), of_reals)
                              : store_as(unsigned(), job_.of_integers);
  }

  const ScaledJob& job_;
  Staged& staged_;
};

}  // namespace wgmma
