// The limbs' products on MI300's matrix cores: a 128 x 128 tile on four waves of 64 x 64.
#pragma once

#include <gemmlab/instructions/mfma.hpp>

#include "plan.hpp"

namespace limbs {

inline constexpr int kMfmaThreads = 4 * gemmlab::amd::kWave;

// A wave's part of the tile, as 2 x 2 instructions of 32 x 32.
class WaveSums {
 public:
  __device__ WaveSums(const Plan& plan, tiles::TilePlace at)
      : plan_(plan),
        row_(at.row * ByteBlock::kSide + first_a_line()),
        column_(at.column * ByteBlock::kSide + first_b_line()) {}

  __device__ void shift_up_a_limb() {
    for_each([&](int i, int j) {
#pragma unroll
      for (int e = 0; e < 16; ++e)
        sums_[i][j][e] = static_cast<int>(static_cast<unsigned>(sums_[i][j][e]) << 8);
    });
  }

  // A lane reads 16 bytes at once, which serve two instructions.
  __device__ void multiply(const ByteBlock& a_block, const ByteBlock& b_block) {
    if (row_ >= plan_.output.m || column_ >= plan_.output.n) return;
#pragma unroll
    for (int chunk = 0; chunk < ByteBlock::kChunks; chunk += 2) {
      uint4 a[2];
      uint4 b[2];
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        a[i] = a_block.chunk(first_a_line() + 32 * i + lane() % 32, chunk + lane() / 32);
        b[i] = b_block.chunk(first_b_line() + 32 * i + lane() % 32, chunk + lane() / 32);
      }
      for_each([&](int i, int j) {
        gemmlab::amd::mfma_i32_32x32x16(sums_[i][j], joined(a[i].x, a[i].y),
                                        joined(b[j].x, b[j].y));
      });
      for_each([&](int i, int j) {
        gemmlab::amd::mfma_i32_32x32x16(sums_[i][j], joined(a[i].z, a[i].w),
                                        joined(b[j].z, b[j].w));
      });
    }
  }

  __device__ void store() const {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
#pragma unroll
      for (int e = 0; e < 16; ++e) {
        store_row<2>(
            plan_, row_ + 32 * i + e / 4 * 8 + lane() / 32 * 4 + e % 4,
            [&](int j) { return column_ + 32 * j + lane() % 32; },
            [&](int j) { return sums_[i][j][e]; });
      }
    }
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x) % gemmlab::amd::kWave; }
  __device__ static int first_a_line() { return static_cast<int>(threadIdx.x) / 128 * 64; }
  __device__ static int first_b_line() { return static_cast<int>(threadIdx.x) / 64 % 2 * 64; }
  __device__ static std::uint64_t joined(unsigned low, unsigned high) {
    return std::uint64_t{high} << 32 | low;
  }

  template <class Visit>
  __device__ static void for_each(Visit visit) {
#pragma unroll
    for (int i = 0; i < 4; ++i) visit(i / 2, i % 2);
  }

  const Plan& plan_;
  int row_, column_;
  gemmlab::amd::Int16 sums_[2][2] = {};
};

// A thread's part of a block, on its way from global memory to the LDS.
struct BlockShare {
  static constexpr int kCount = sizeof(ByteBlock) / sizeof(uint4) / kMfmaThreads;

  __device__ void fetch(const ByteBlock& from) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) chunks[i] = from.chunks[line(i)][index()];
  }
  __device__ void publish(ByteBlock& to) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) to.chunks[line(i)][index()] = chunks[i];
  }
  __device__ static unsigned line(int i) {
    return (i * kMfmaThreads + threadIdx.x) / ByteBlock::kChunks;
  }
  __device__ static unsigned index() { return threadIdx.x % ByteBlock::kChunks; }

  uint4 chunks[kCount];
};

// The launch bound asks for two waves on each SIMD. The compiler then keeps the sums in ordinary
// vector registers, and need not copy them to shift them.
template <int LimbsOfB>
__global__ void __launch_bounds__(kMfmaThreads, 2) limbs_mfma(Plan plan) {
  __shared__ ByteBlock a_block;
  __shared__ ByteBlock b_block;
  const tiles::TilePlace at = plan.grid.place(static_cast<int>(blockIdx.x));
  WaveSums sums(plan, at);
  BlockShare a;
  BlockShare b;
  for (int d = kLimbsOfA - 1; d >= 0; --d) {
    sums.shift_up_a_limb();
    for (int j = 0; j < products_in<LimbsOfB>(d); ++j) {
      const ByteBlock* a_blocks = plan.a.first(d - j, at.row);
      const ByteBlock* b_blocks = plan.b.first(j, at.column);
      a.fetch(a_blocks[0]);
      b.fetch(b_blocks[0]);
      for (int step = 0; step < plan.a.k_blocks; ++step) {
        a.publish(a_block);
        b.publish(b_block);
        __syncthreads();
        // The next blocks are loaded while these are multiplied.
        const int next = step + 1 < plan.a.k_blocks ? step + 1 : step;
        a.fetch(a_blocks[next]);
        b.fetch(b_blocks[next]);
        sums.multiply(a_block, b_block);
        __syncthreads();
      }
    }
  }
  sums.store();
}

template <int LimbsOfB>
struct MfmaUnit {
  static constexpr int kTile = ByteBlock::kSide;

  void launch(const Plan& plan, hipStream_t stream) const {
    hipLaunchKernelGGL(limbs_mfma<LimbsOfB>, plan.grid.count(), kMfmaThreads, 0, stream, plan);
  }
};

}  // namespace limbs
