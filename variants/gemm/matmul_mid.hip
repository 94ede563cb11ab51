// Step 2. The same kernel, with two hints to the compiler: the operands do not overlap, and four
// steps of the loop may have their loads in flight together.
// gemmlab: step=2
#include <gemmlab/gemm.hpp>

template <class T>
__global__ void matmul_mid(gemmlab::Gemm<T> g) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= static_cast<unsigned>(g.m) || column >= static_cast<unsigned>(g.n)) return;

  const T* __restrict__ a_row = g.a + row * g.lda;
  const T* __restrict__ b_column = g.b + column;
  T sum = 0;
#pragma unroll 4
  for (int i = 0; i < g.k; ++i) sum += a_row[i] * b_column[i * g.ldb];
  gemmlab::store_result(g, row, column, sum);
}

template <class T>
static gemmlab::Variant<gemmlab::Gemm<T>> variant() {
  return {{.name = "matmul_mid",
           .summary = "The same, with __restrict__ and a partly unrolled loop",
           .params = {{"block", 16}}},
          [](const gemmlab::Shape&, const gemmlab::Params& params) {
            const dim3 block(params["block"], params["block"]);
            return gemmlab::tiled_launch(matmul_mid<T>, block, block);
          }};
}

static const auto f64 = variant<double>();
static const auto f32 = variant<float>();
static const auto i32 = variant<unsigned>();
