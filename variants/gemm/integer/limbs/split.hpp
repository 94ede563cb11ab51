// Cuts an operand into limbs, and lays them out for the matrix units.
#pragma once

#include "plan.hpp"

namespace limbs {

inline constexpr int kSplitThreads = 256;
inline constexpr int kLinesPerSplit = kSplitThreads / ByteBlock::kChunks;

// The rows or the columns of a matrix of words.
struct WordLines {
  const unsigned* words;
  std::int64_t line_step, k_step;

  __device__ unsigned operator()(int line, int k) const {
    return words[line * line_step + k * k_step];
  }
};

// Each block takes kLinesPerSplit lines and 128 values of k. A thread's 16 values are not
// neighbours along k, but A and B are shuffled alike, so the sums are the same.
template <int Limbs, class Lines>
__global__ void __launch_bounds__(kSplitThreads)
    limbs_split(Lines value, int lines, int depth, unsigned offset, Side side, unsigned* sums) {
  const int line_groups = side.line_blocks * (ByteBlock::kSide / kLinesPerSplit);
  const int k_block = static_cast<int>(blockIdx.x) / line_groups;
  const int line = static_cast<int>(blockIdx.x) % line_groups * kLinesPerSplit +
                   static_cast<int>(threadIdx.x) / ByteBlock::kChunks;
  const int chunk = static_cast<int>(threadIdx.x) % ByteBlock::kChunks;

  unsigned digits[16];
  unsigned sum = 0;
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    const int k = k_block * ByteBlock::kSide + chunk + i * ByteBlock::kChunks;
    const unsigned x = line < lines && k < depth ? value(line, k) - offset : 0;
    sum += x;
    digits[i] = (x + 0x80808080) ^ 0x80808080;
  }
#pragma unroll
  for (int limb = 0; limb < Limbs; ++limb) {
    const auto byte = [&](int i) { return (digits[i] >> 8 * limb & 0xFF) << 8 * (i % 4); };
    const auto word = [&](int i) { return byte(i) | byte(i + 1) | byte(i + 2) | byte(i + 3); };
    side.first(limb, line / ByteBlock::kSide)[k_block].chunk(line % ByteBlock::kSide, chunk) = {
        word(0), word(4), word(8), word(12)};
  }
  if (sums == nullptr) return;
  for (int other = 1; other < ByteBlock::kChunks; other *= 2) sum += __shfl_xor(sum, other);
  if (chunk == 0 && line < lines) atomicAdd(&sums[line], sum);
}

}  // namespace limbs
