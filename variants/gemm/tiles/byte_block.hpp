// The layout in memory of the operands of the INT8 matrix units.
#pragma once

#include <gemmlab/gemm.hpp>

namespace tiles {

// 128 lines (rows of A, or columns of B) by 128 bytes of k. It is already swizzled as Hopper's
// tensor cores read it, which is free of bank conflicts on AMD too. So a stage is a plain copy.
struct alignas(16) ByteBlock {
  static constexpr int kSide = 128;
  static constexpr int kChunks = kSide / 16;

  __device__ uint4& chunk(int line, int index) { return chunks[line][index ^ line % 8]; }
  [[nodiscard]] __device__ const uint4& chunk(int line, int index) const {
    return chunks[line][index ^ line % 8];
  }

  uint4 chunks[kSide][kChunks];
};

}  // namespace tiles
