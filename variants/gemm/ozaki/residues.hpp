// Step two: each scaled value becomes an integer, and then one byte for each modulus. The guard's
// count is taken on the way.
#pragma once

#include "scaling.hpp"

namespace ozaki {

// blockIdx.y is the block of k. A thread's 16 values are not neighbours along k, but A and B are
// shuffled alike, so the sums are the same.
__global__ void __launch_bounds__(kLineThreads)
    matmul_ozaki_residues(const __grid_constant__ Plan plan) {
  int line = static_cast<int>(blockIdx.x * kLinesPerBlock + threadIdx.x / kThreadsPerLine);
  const Lines& side = side_of(plan, line);
  const int chunk = static_cast<int>(threadIdx.x) % kThreadsPerLine;
  const int k0 = static_cast<int>(blockIdx.y) * kBlockSide;
  double values[kValuesPerThread];
  load_values(side, line, k0, plan.k, values);
  const int shift = side.shifts[line];

  std::int64_t integers[kValuesPerThread];
  int small = 0;
#pragma unroll
  for (int i = 0; i < kValuesPerThread; ++i) {
    const double scaled = shifted(values[i], shift);
    integers[i] = __double2ll_rn(scaled);
    small += fabs(scaled) < plan.guard_level && k0 + chunk + i * kThreadsPerLine < plan.k ? 1 : 0;
  }
  for (int other = 1; other < kThreadsPerLine; other *= 2)
    small += __shfl_xor_sync(~0U, small, other);
  // A line of zeros has no error, so it needs no guard.
  const bool counts = chunk == 0 && small > 0 && shift != kNoExponent;
  const int before = counts ? atomicAdd(&side.small_counts[line], small) : 0;

  const std::size_t blocks_a_modulus =
      static_cast<std::size_t>(side.padded_count / kBlockSide) * plan.k_blocks;
  tiles::ByteBlock* block =
      side.residues + static_cast<std::size_t>(line / kBlockSide) * plan.k_blocks + blockIdx.y;
  for (int l = 0; l < plan.basis.count; ++l, block += blocks_a_modulus) {
    const Modulus& modulus = plan.basis.moduli[l];
    const auto word = [&](int i) {
      return pack_bytes(modulus.of_operand(integers[i]), modulus.of_operand(integers[i + 1]),
                        modulus.of_operand(integers[i + 2]), modulus.of_operand(integers[i + 3]));
    };
    block->chunk(line % kBlockSide, chunk) = {word(0), word(4), word(8), word(12)};
  }
  if (counts && before + small > plan.k / 3) *plan.gave_up = 1;
}

}  // namespace ozaki
