// Step 3. A block stages tiles of A and B in shared memory (AMD's LDS), so that each value that
// it fetches from global memory serves `Tile` threads.
// gemmlab: step=3
#include <gemmlab/gemm.hpp>

template <class T, int Tile, int Padding>
__global__ void __launch_bounds__(Tile* Tile) matmul_fast(gemmlab::Gemm<T> g) {
  static_assert(Tile >= 1 && Tile <= 32, "a block has tile x tile threads, and at most 1024");
  // An extra column shifts each row to other banks.
  __shared__ T a_tile[Tile][Tile + Padding];
  __shared__ T b_tile[Tile][Tile + Padding];

  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned row = blockIdx.y * Tile + y;
  const unsigned column = blockIdx.x * Tile + x;
  const bool row_exists = row < static_cast<unsigned>(g.m);
  const bool column_exists = column < static_cast<unsigned>(g.n);
  const unsigned depth = g.k;

  T sum = 0;
  for (unsigned k0 = 0; k0 < depth; k0 += Tile) {
    // Past an edge the tiles hold zeros, so the inner loop needs no test.
    a_tile[y][x] = row_exists && k0 + x < depth ? g.a[row * g.lda + k0 + x] : T(0);
    b_tile[y][x] = column_exists && k0 + y < depth ? g.b[(k0 + y) * g.ldb + column] : T(0);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < Tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row_exists && column_exists) gemmlab::store_result(g, row, column, sum);
}

template <class T>
static gemmlab::Variant<gemmlab::Gemm<T>> variant() {
  using Tile = gemmlab::Compiled<"tile", 8, 16, 32>;
  using Padding = gemmlab::Compiled<"padding", 1>;
  return {{.name = "matmul_fast",
           .summary = "Shared-memory tiles, padded against bank conflicts",
           .params = {Tile::param(16), Padding::optional_param()}},
          [](const gemmlab::Shape&, const gemmlab::Params& params) {
            return Tile::select(params, [&](auto tile) {
              return Padding::select(params, [](auto padding) {
                constexpr int kTile = decltype(tile)::value;
                const dim3 block(kTile, kTile);
                return gemmlab::tiled_launch(matmul_fast<T, kTile, decltype(padding)::value>, block,
                                             block);
              });
            });
          }};
}

static const auto f64 = variant<double>();
static const auto f32 = variant<float>();
static const auto i32 = variant<unsigned>();
