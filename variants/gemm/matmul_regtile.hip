// Step 4. Each thread keeps an 8x8 tile of C in registers, so that 16 values read from shared
// memory feed 64 multiply-adds. Loads are 16 bytes wide, and the next tiles are on their way from
// global memory while the current ones are multiplied.
// gemmlab: step=4
#include <gemmlab/gemm.hpp>

#include "tiles/packet.hpp"

namespace {

using tiles::Packet;

constexpr int kTile = 128;  // rows and columns of C for a block
constexpr int kDepth = 8;
constexpr int kSide = 16;  // the block's threads form a square
constexpr int kThreads = kSide * kSide;
constexpr int kOwn = kTile / kSide;

// Both operands lie with k outermost, so A is transposed on the way in.
template <class T>
using SharedTile = Packet<T>[kDepth][kTile / Packet<T>::kSize + 1];

// A thread owns packets that lie kSide apart: neighbours then read neighbouring packets.
template <class T>
__device__ int owned_index(int thread, int i) {
  constexpr int kSize = Packet<T>::kSize;
  return (i / kSize * kSide + thread) * kSize + i % kSize;
}

template <class T>
__device__ void multiply_tiles(const SharedTile<T>& a_tile, const SharedTile<T>& b_tile, int y,
                               int x, T (&sum)[kOwn][kOwn]) {
  constexpr int kSize = Packet<T>::kSize;
#pragma unroll
  for (int step = 0; step < kDepth; ++step) {
    Packet<T> a[kOwn / kSize];
    Packet<T> b[kOwn / kSize];
#pragma unroll
    for (int i = 0; i < kOwn / kSize; ++i) {
      a[i] = a_tile[step][i * kSide + y];
      b[i] = b_tile[step][i * kSide + x];
    }
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
#pragma unroll
      for (int j = 0; j < kOwn; ++j)
        sum[i][j] += a[i / kSize].at[i % kSize] * b[j / kSize].at[j % kSize];
    }
  }
}

template <class T, bool Aligned>
__global__ void __launch_bounds__(kThreads) matmul_regtile(gemmlab::Gemm<T> g) {
  constexpr int kSize = Packet<T>::kSize;
  __shared__ SharedTile<T> a_tiles[2];
  __shared__ SharedTile<T> b_tiles[2];
  const int row0 = static_cast<int>(blockIdx.y) * kTile;
  const int column0 = static_cast<int>(blockIdx.x) * kTile;
  const int y = static_cast<int>(threadIdx.x) / kSide;
  const int x = static_cast<int>(threadIdx.x) % kSide;

  tiles::TileShare<T, kTile, kDepth, kThreads> a;
  tiles::TileShare<T, kDepth, kTile, kThreads> b;
  const auto fetch = [&](int k0) {
    a.template fetch<Aligned>(g.a + row0 * g.lda + k0, g.lda, g.m - row0, g.k - k0);
    b.template fetch<Aligned>(g.b + k0 * g.ldb + column0, g.ldb, g.k - k0, g.n - column0);
  };
  const auto publish = [&](int buffer) {
#pragma unroll
    for (int i = 0; i < a.kPackets; ++i) {
#pragma unroll
      for (int e = 0; e < kSize; ++e) {
        a_tiles[buffer][a.column() + e][a.row(i) / kSize].at[a.row(i) % kSize] = a.packets[i].at[e];
      }
      b_tiles[buffer][b.row(i)][b.column() / kSize] = b.packets[i];
    }
  };

  // With two buffers, one barrier a step is enough.
  T sum[kOwn][kOwn] = {};
  const int steps = gemmlab::ceil_div(g.k, kDepth);
  fetch(0);
  for (int step = 0; step < steps; ++step) {
    publish(step % 2);
    __syncthreads();
    if (step + 1 < steps) fetch((step + 1) * kDepth);
    multiply_tiles<T>(a_tiles[step % 2], b_tiles[step % 2], y, x, sum);
  }

#pragma unroll
  for (int i = 0; i < kOwn; ++i) {
#pragma unroll
    for (int j = 0; j < kOwn; ++j) {
      const int row = row0 + owned_index<T>(y, i);
      const int column = column0 + owned_index<T>(x, j);
      if (row < g.m && column < g.n) gemmlab::store_result(g, row, column, sum[i][j]);
    }
  }
}

template <class T>
gemmlab::Variant<gemmlab::Gemm<T>> variant() {
  return {{.name = "matmul_regtile",
           .summary = "A register tile a thread, wide loads, double buffering"},
          [](const gemmlab::Shape& shape, const gemmlab::Params&) {
            const auto kernel = tiles::rows_are_aligned<T>(shape) ? matmul_regtile<T, true>
                                                                  : matmul_regtile<T, false>;
            return gemmlab::tiled_launch(kernel, kThreads, dim3(kTile, kTile));
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();
const auto i32 = variant<unsigned>();

}  // namespace
