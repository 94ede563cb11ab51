// The whole launch splits A and B into limbs and multiplies them. `Unit` multiplies on one kind of
// GPU.
#pragma once

#include "split.hpp"

namespace limbs {

template <template <int> class Unit, int LimbsOfB>
class LimbGemm {
 public:
  // `b_offset` brings every entry of B within the reach of its limbs.
  LimbGemm(const gemmlab::Shape& shape, unsigned b_offset) : k_(shape.k) {
    constexpr int kTile = Unit<LimbsOfB>::kTile;
    if (std::max({shape.m, shape.n, shape.k}) > INT32_MAX - kTile)
      throw gemmlab::Declined("its sizes must leave room for padding within 31 bits");
    const tiles::TileGrid grid = tiles::TileGrid::over(shape, kTile, kTile);
    const int k_blocks = gemmlab::ceil_div(shape.k, ByteBlock::kSide);
    Side a{nullptr, grid.rows * (kTile / ByteBlock::kSide), k_blocks};
    Side b{nullptr, grid.columns * (kTile / ByteBlock::kSide), k_blocks};
    blocks_ =
        gemmlab::workspace<ByteBlock>(kLimbsOfA * a.blocks_a_limb() + LimbsOfB * b.blocks_a_limb());
    a.blocks = blocks_.get();
    b.blocks = a.blocks + kLimbsOfA * a.blocks_a_limb();
    if (b_offset != 0) row_sums_ = gemmlab::workspace<unsigned>(shape.m);
    plan_ = {a, b, grid, b_offset, row_sums_.get(), {}};
  }

  template <class Columns>
  void launch(WordLines a_rows, Columns b_columns, const Output& output, hipStream_t stream) const {
    Plan plan = plan_;
    plan.output = output;
    if (row_sums_)
      gemmlab::check(hipMemsetAsync(plan.row_sums, 0, output.m * sizeof(unsigned), stream));
    split<kLimbsOfA>(a_rows, output.m, 0, plan.a, plan.row_sums, stream);
    split<LimbsOfB>(b_columns, output.n, plan.b_offset, plan.b, nullptr, stream);
    unit_.launch(plan, stream);
  }

 private:
  template <int Limbs, class Lines>
  void split(Lines lines, int count, unsigned offset, Side side, unsigned* sums,
             hipStream_t stream) const {
    const auto kernel = limbs_split<Limbs, Lines>;
    const auto grid =
        static_cast<unsigned>(side.blocks_a_limb() * (ByteBlock::kSide / kLinesPerSplit));
    hipLaunchKernelGGL(kernel, grid, kSplitThreads, 0, stream, lines, count, k_, offset, side,
                       sums);
  }

  int k_;
  Plan plan_{};
  std::shared_ptr<ByteBlock> blocks_;
  std::shared_ptr<unsigned> row_sums_;
  Unit<LimbsOfB> unit_;
};

// The factory of matmul_limbs.
template <template <int> class Unit>
auto make_int32_gemm(const gemmlab::Shape& shape, const gemmlab::Params& /*params*/) {
  return
      [gemm = LimbGemm<Unit, 4>(shape, 0)](const gemmlab::Gemm<unsigned>& g, hipStream_t stream) {
        gemm.launch({g.a, g.lda, 1}, WordLines{g.b, 1, g.ldb},
                    {g.m, g.n, gemmlab::Epilogue<unsigned>::of(g), g.c, g.c, g.ldc}, stream);
      };
}

}  // namespace limbs
