// matmul_ptx's twin for the MI300: one thread for each entry of C, with the loop in assembly.
// gemmlab: backends=hip
#include <gemmlab/gemm.hpp>

#include "gcn/dot_product.hpp"

__global__ void matmul_gcn(gemmlab::Gemm<unsigned> g) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= static_cast<unsigned>(g.m) || column >= static_cast<unsigned>(g.n)) return;

  gemmlab::store_result(g, row, column,
                        gcn::dot_product(g.a + row * g.lda, g.b + column, 4 * g.ldb, g.k));
}

static const gemmlab::Variant<gemmlab::Gemm<unsigned>> variant{
    {.name = "matmul_gcn",
     .summary = "One output a thread, with the loop in gfx942 assembly",
     .params = {{"block", 16}},
     .limits = {.archs = {"gfx942"}}},
    [](const gemmlab::Shape&, const gemmlab::Params& params) {
      const dim3 block(params["block"], params["block"]);
      return gemmlab::tiled_launch(matmul_gcn, block, block);
    }};
