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

// Both tiles are indexed by k first, so A is transposed on the way in. The extra packet shifts each
// row to other banks.
template <class T>
using SharedTile = Packet<T>[kDepth][kTile / Packet<T>::kSize + 1];

// A thread's packets lie kSide apart, so that neighbouring threads read neighbouring packets and
// avoid bank conflicts.
template <class T>
__device__ int owned_index(int thread, int i) {
  constexpr int kSize = Packet<T>::kSize;
  return (i / kSize * kSide + thread) * kSize + i % kSize;
}

// A thread's values of A and B for one step of k.
template <class T>
struct Factors {
  static constexpr int kSize = Packet<T>::kSize;

  __device__ void read(const Packet<T>* a_row, const Packet<T>* b_row) {
#pragma unroll
    for (int i = 0; i < kOwn / kSize; ++i) {
      a[i] = a_row[i * kSide];
      b[i] = b_row[i * kSide];
    }
  }

  __device__ void add_to(T (&sum)[kOwn][kOwn]) const {
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
#pragma unroll
      for (int j = 0; j < kOwn; ++j)
        sum[i][j] += a[i / kSize].at[i % kSize] * b[j / kSize].at[j % kSize];
    }
  }

  Packet<T> a[kOwn / kSize], b[kOwn / kSize];
};

// With 4-byte values two blocks fit a multiprocessor, and one works during the other's barrier.
template <class T, bool Aligned>
__global__ void __launch_bounds__(kThreads, 8 / sizeof(T)) matmul_regtile(gemmlab::Gemm<T> g) {
  constexpr int kSize = Packet<T>::kSize;
  __shared__ SharedTile<T> a_tiles[2];
  __shared__ SharedTile<T> b_tiles[2];
  const int row0 = static_cast<int>(blockIdx.y) * kTile;
  const int column0 = static_cast<int>(blockIdx.x) * kTile;
  // A warp's 32 threads form a patch of 4 x 8, the shape that reads the fewest different packets
  // from shared memory.
  const int thread = static_cast<int>(threadIdx.x);
  const int y = thread / 64 * 4 + thread % 32 / 8;
  const int x = thread / 32 % 2 * 8 + thread % 8;

  tiles::TileShare<T, kTile, kDepth, kThreads> a;
  tiles::TileShare<T, kDepth, kTile, kThreads> b;
  const T* a_corner = g.a + row0 * g.lda;
  const T* b_corner = g.b + column0;
  const auto publish = [&](int buffer) {
#pragma unroll
    for (int i = 0; i < a.kPackets; ++i) {
#pragma unroll
      for (int e = 0; e < kSize; ++e) {
        a_tiles[buffer][a.column() + e][a.row(i) / kSize].at[a.row(i) % kSize] = a.packets[i].at[e];
      }
      b_tiles[buffer][b.row(i)][b.column() / kSize] = b.packets[i];
    }
    __syncthreads();
  };

  // The last tile of k may be partial. It is multiplied first, so that the main loop needs no test
  // on k.
  const int whole_tiles = (g.k - 1) / kDepth;
  const int last = whole_tiles * kDepth;
  a.template fetch<Aligned>(a_corner + last, g.lda, g.m - row0, g.k - last);
  b.template fetch<Aligned>(b_corner + last * g.ldb, g.ldb, g.k - last, g.n - column0);
  a.aim(a_corner, g.lda, g.m - row0, kDepth);
  b.aim(b_corner, g.ldb, kDepth, g.n - column0);
  publish(0);

  // The next tile goes into the other buffer, so one barrier for each tile is enough. `factors` is
  // doubled too, so that the next step's values are read while this step's are multiplied.
  T sum[kOwn][kOwn] = {};
  Factors<T> factors[2];
  factors[0].read(&a_tiles[0][0][y], &b_tiles[0][0][x]);
  int buffer = 0;
  for (int left = whole_tiles; left >= 0; --left) {
    if (left > 0) {
      a.template fetch_next<Aligned>(kDepth);
      b.template fetch_next<Aligned>(kDepth * g.ldb);
    }
#pragma unroll
    for (int step = 0; step < kDepth; ++step) {
      const int next = (step + 1) % kDepth;
      if (next == 0) publish(buffer ^= 1);
      factors[next % 2].read(&a_tiles[buffer][next][y], &b_tiles[buffer][next][x]);
      factors[step % 2].add_to(sum);
    }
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
