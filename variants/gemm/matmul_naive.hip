// Step 1. One thread for each entry of C; every operand comes from global memory.
// gemmlab: step=1
#include <gemmlab/gemm.hpp>

template <class T>
__global__ void matmul_naive(gemmlab::LayoutGemm<T> g) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= static_cast<unsigned>(g.m) || column >= static_cast<unsigned>(g.n)) return;

  T sum = 0;
  // Left rolled, so that matmul_mid shows what unrolling is worth.
#pragma unroll 1
  for (int i = 0; i < g.k; ++i) sum += g.a_at(row, i) * g.b_at(i, column);
  gemmlab::store_result(g, row, column, sum);
}

template <class T>
static gemmlab::Variant<gemmlab::LayoutGemm<T>> variant() {
  return {{.name = "matmul_naive",
           .summary = "One output a thread, operands from global memory",
           .params = {{"block", 16}},
           // Neighbouring threads write along a row. A column-major C arrives transposed.
           .layouts = {"rrr", "rcr", "crr", "ccr"}},
          [](const gemmlab::Shape&, const gemmlab::Params& params) {
            const dim3 block(params["block"], params["block"]);
            return gemmlab::tiled_launch(matmul_naive<T>, block, block);
          }};
}

static const auto f64 = variant<double>();
static const auto f32 = variant<float>();
static const auto i32 = variant<unsigned>();  // unsigned, so that overflow is defined
