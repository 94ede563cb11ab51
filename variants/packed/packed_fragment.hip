// One warp for each 16 x 16 tile of D, in steps of 16 along k. B stays packed in its registers.
#include <gemmlab/packed.hpp>

#include "fragment.hpp"

namespace {

constexpr int kTilesASide = 2;
constexpr int kBlockSide = kTilesASide * vp::kSide;

template <int Bits, bool Signed>
__global__ void packed_fragment(gemmlab::Packed p) {
  const int row = static_cast<int>(blockIdx.y * kBlockSide + threadIdx.y * vp::kSide);
  const int column =
      static_cast<int>(blockIdx.x * kBlockSide + threadIdx.x / vp::kWarp * vp::kSide);
  if (row >= p.m || column >= p.n) return;

  const vp::Tile of_result{row * p.ldc + column, p.ldc, p.m - row, p.n - column};
  vp::Fragment<> sums = vp::load(p.c, of_result);
  for (int left = p.k; left > 0; left -= vp::kSide) {
    const int k0 = p.k - left;
    const auto a = vp::load(p.a, {row * p.lda + k0, p.lda, p.m - row, left});
    const auto b = vp::load_packed<Bits>(p.b, {k0 * p.ldb + column, p.ldb, left, p.n - column});
    sums = vp::mma<Bits, Signed>(a, b, sums);
  }
  vp::store(p.d, of_result, sums);
}

const gemmlab::Variant<gemmlab::Packed> variant{
    {.name = "packed_fragment", .summary = "A warp a 16x16x16 tile, with load, mma and store"},
    [](const gemmlab::Shape&, const gemmlab::Params& params) {
      return gemmlab::with_bits(params, [&](auto bits) {
        constexpr int kBits = decltype(bits)::value;
        return gemmlab::tiled_launch(
            params["signed"] != 0 ? packed_fragment<kBits, true> : packed_fragment<kBits, false>,
            dim3(kTilesASide * vp::kWarp, kTilesASide), dim3(kBlockSide, kBlockSide));
      });
    }};

}  // namespace
