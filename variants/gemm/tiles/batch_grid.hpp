// Spreads a batch over a grid's y and z, which leaves x to the tiles of one matrix.
#pragma once

#include <gemmlab/gemm.hpp>
#include <numeric>

namespace tiles {

// It may have a few more places than `count`.
inline dim3 grid_over_batch(unsigned blocks, int count) {
  const auto layers = gemmlab::ceil_div<unsigned>(count, gemmlab::kMostGridRows);
  return {blocks, gemmlab::ceil_div<unsigned>(count, layers), layers};
}

__device__ inline std::int64_t place_in_batch() {
  return std::int64_t{blockIdx.z} * gridDim.y + blockIdx.y;
}

// Kernels choose their wide loads and stores by the pitch. So each matrix of a batch must start as
// aligned as its rows do.
inline void require_aligned_matrices(std::initializer_list<gemmlab::StridedMatrix> operands) {
  for (const gemmlab::StridedMatrix& operand : operands) {
    const auto in_a_packet = static_cast<std::int64_t>(16 / operand.type.bytes());
    if (operand.batch_stride % std::gcd(operand.pitch(), in_a_packet) != 0)
      throw gemmlab::Declined("the gap between its matrices spoils their alignment");
  }
}

}  // namespace tiles
