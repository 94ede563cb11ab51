// The plain kernel for 8-bit operands. One thread makes each entry of C. It sums one block of k at
// a time, since a scale holds only for that long.
#include <gemmlab/gemm.hpp>

template <class T, class Out>
__global__ void matmul_scaled(gemmlab::ScaledGemm<T, Out> g) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= static_cast<unsigned>(g.m) || column >= static_cast<unsigned>(g.n)) return;

  using Sum = gemmlab::SumOf<T>;  // float, or int for i8
  using Total = gemmlab::SumOf<Out>;
  Total total = 0;
  for (int first = 0; first < g.k; first += min(gemmlab::Scales::kBlock, g.k - first)) {
    Sum sum = 0;
    for (int i = first; i < g.k && i - first < gemmlab::Scales::kBlock; ++i)
      sum += Sum{g.a_at(row, i)} * Sum{g.b_at(i, column)};
    const float scale = g.scale_a.at(row, first) * g.scale_b.at(column, first);
    total += static_cast<Total>(scale) * static_cast<Total>(sum);
  }
  gemmlab::store_result(g, row, column, total);
}

static const bool forms = gemmlab::for_each_8_bit_form([]<class T, class Out>(T, Out) {
  return gemmlab::Variant<gemmlab::ScaledGemm<T, Out>>{
      {.name = "matmul_scaled",
       .summary = "8-bit operands with scales, one output a thread",
       .layouts = {"rcr", "rrr", "crr", "ccr"}},
      [](const gemmlab::Shape&, const gemmlab::Params&) {
        const dim3 block(16, 16);
        return gemmlab::tiled_launch(matmul_scaled<T, Out>, block, block);
      }};
});
