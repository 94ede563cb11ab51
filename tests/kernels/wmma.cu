// Kernels on NVIDIA's WMMA interface, with one warp for each tile of C.
#include <cuda_bf16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

template <int M, int N, class OrderOfA, class OrderOfB, class T>
__global__ void tile_product(const T* a, const T* b, float* c, int m, int n, int k, float alpha,
                             float beta) {
  constexpr bool kAByRows = std::is_same_v<OrderOfA, wmma::row_major>;
  constexpr bool kBByRows = std::is_same_v<OrderOfB, wmma::row_major>;
  const int row = blockIdx.y * M, column = blockIdx.x * N;
  wmma::fragment<wmma::matrix_a, M, N, 16, T, OrderOfA> left;
  wmma::fragment<wmma::matrix_b, M, N, 16, T, OrderOfB> right;
  wmma::fragment<wmma::accumulator, M, N, 16, float> sums, old;
  wmma::fill_fragment(sums, 0);
  for (int i = 0; i < k; i += 16) {
    wmma::load_matrix_sync(left, a + (kAByRows ? row * k + i : i * m + row), kAByRows ? k : m);
    wmma::load_matrix_sync(right, b + (kBByRows ? i * n + column : column * k + i),
                           kBByRows ? n : k);
    wmma::mma_sync(sums, left, right, sums);
  }
  float* corner = c + (kAByRows ? row * n + column : column * m + row);
  const auto order = kAByRows ? wmma::mem_row_major : wmma::mem_col_major;
  wmma::load_matrix_sync(old, corner, kAByRows ? n : m, order);
  for (int i = 0; i < sums.num_elements; ++i) sums.x[i] = alpha * sums.x[i] + beta * old.x[i];
  wmma::store_matrix_sync(corner, sums, kAByRows ? n : m, order);
}

#define LAUNCHER(name, T, M, N, OrderOfA, OrderOfB)                                           \
  void name(const T* a, const T* b, float* c, int m, int n, int k, float alpha, float beta) { \
    tile_product<M, N, wmma::OrderOfA, wmma::OrderOfB>                                        \
        <<<dim3(n / N, m / M), 32>>>(a, b, c, m, n, k, alpha, beta);                          \
  }
LAUNCHER(rrr_square, half, 16, 16, row_major, row_major)
LAUNCHER(rrr_tall, __nv_bfloat16, 32, 8, row_major, row_major)
LAUNCHER(ccc_wide, half, 8, 32, col_major, col_major)
LAUNCHER(ccc_square, __nv_bfloat16, 16, 16, col_major, col_major)

// The second warp reads a tile that the first writes.
__global__ void unsynced_kernel(const half* a, const half* b, half* c, int k) {
  __shared__ __align__(32) half tile[16][16];
  wmma::fragment<wmma::accumulator, 16, 16, 16, half> sums;
  wmma::fill_fragment(sums, 0);
  if (threadIdx.x < 32) wmma::store_matrix_sync(tile[0], sums, 16, wmma::mem_row_major);
  if (threadIdx.x >= 32) wmma::load_matrix_sync(sums, tile[0], 16, wmma::mem_row_major);
}
