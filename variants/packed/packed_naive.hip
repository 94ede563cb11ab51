// One thread for each entry of D. It unpacks B entry by entry.
// gemmlab: step=1
#include <gemmlab/packed.hpp>

// The width is a constant, so that finding an entry costs shifts and masks.
template <int Bits>
__global__ void packed_naive(gemmlab::Packed p) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= static_cast<unsigned>(p.m) || column >= static_cast<unsigned>(p.n)) return;

  p.bits = Bits;
  unsigned sum = p.c[row * p.ldc + column];
  for (int i = 0; i < p.k; ++i) sum += p.a[row * p.lda + i] * gemmlab::unpack(p, i, column);
  p.d[row * p.ldc + column] = static_cast<int>(sum);
}

static const gemmlab::Variant<gemmlab::Packed> variant{
    {.name = "packed_naive",
     .summary = "One output a thread; unpacks B entry by entry",
     .params = {{"block", 16}}},
    [](const gemmlab::Shape&, const gemmlab::Params& params) {
      const dim3 block(params["block"], params["block"]);
      return gemmlab::with_bits(params, [&](auto bits) {
        return gemmlab::tiled_launch(packed_naive<decltype(bits)::value>, block, block);
      });
    }};
