// Step 1. One thread for each entry of C; every operand comes from global memory.
// gemmlab: step=1
#include <gemmlab/gemm.hpp>

template <class T, class Out>
__global__ void matmul_naive(gemmlab::LayoutGemm<T, Out> g) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= static_cast<unsigned>(g.m) || column >= static_cast<unsigned>(g.n)) return;

  using Sum = gemmlab::SumOf<T>;  // float, if T has 16 bits
  Sum sum = 0;
  // Left rolled, so that matmul_mid shows what unrolling is worth.
#pragma unroll 1
  for (int i = 0; i < g.k; ++i) sum += Sum{g.a_at(row, i)} * Sum{g.b_at(i, column)};
  gemmlab::store_result(g, row, column, sum);
}

template <class T, class Out = T>
static gemmlab::Variant<gemmlab::LayoutGemm<T, Out>> variant() {
  return {{.name = "matmul_naive",
           .summary = "One output a thread, operands from global memory",
           .params = {{"block", 16}},
           // Neighbouring threads write along a row. A column-major C arrives transposed.
           .layouts = {"rrr", "rcr", "crr", "ccr"}},
          [](const gemmlab::Shape&, const gemmlab::Params& params) {
            const dim3 block(params["block"], params["block"]);
            return gemmlab::tiled_launch(matmul_naive<T, Out>, block, block);
          }};
}

static const auto f64 = variant<double>();
static const auto f32 = variant<float>();
static const auto i32 = variant<unsigned>();  // unsigned, so that overflow is defined
static const bool halves =
    gemmlab::for_each_16_bit_form([]<class T, class Out>(T, Out) { return variant<T, Out>(); });
