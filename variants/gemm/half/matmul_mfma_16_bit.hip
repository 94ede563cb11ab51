// Step 5 for FP16 and BF16, on AMD, with v_mfma_f32_16x16x16. ../tiles/amd/lds_pipeline.hpp feeds
// it. An operand that does not lie along k is copied first.
// gemmlab: name=matmul_mfma step=5 backends=hip,cpu
#include "../tiles/amd/lds_pipeline.hpp"
#include "../tiles/output.hpp"
#include "../tiles/repack.hpp"

namespace {

namespace amd = gemmlab::amd;

class WaveTile : public lds::WavePlaces {
 public:
  template <class T>
  __device__ void multiply(lds::Stage& stage) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      lds::Halves rows[kParts];
#pragma unroll
      for (int i = 0; i < kParts; ++i) rows[i] = stage.a.read(first_row() + 16 * i, half);
#pragma unroll
      for (int j = 0; j < kParts; ++j) {
        const lds::Halves columns = stage.b.read(first_column() + 16 * j, half);
#pragma unroll
        for (int i = 0; i < kParts; ++i)
          amd::mfma_16x16x16<T>(sums_[i][j], columns.first, rows[i].first);
#pragma unroll
        for (int i = 0; i < kParts; ++i)
          amd::mfma_16x16x16<T>(sums_[i][j], columns.second, rows[i].second);
      }
    }
  }

  [[nodiscard]] __device__ tiles::Pair<float> pair(int index) const {
    const amd::Float4& four = sums_[index / 8][index % 8 / 2];
    return {four[index % 2 * 2], four[index % 2 * 2 + 1]};
  }

 private:
  amd::Float4 sums_[kParts][kParts] = {};
};

template <class T>
__global__ void __launch_bounds__(lds::kThreads, 2)
    matmul_mfma(gemmlab::FullGemm<T> batch, bool has_wide_c, tiles::TileGrid grid, int dies) {
  __shared__ lds::Stage stage;
  if (tiles::place_in_batch() >= batch.batch_count) return;
  auto g = batch.matrix(tiles::place_in_batch());
  g.layout = {false, true, false};  // A constant layout lets the compiler simplify the loads.
  const tiles::TilePlace corner = lds::corner_of_block(grid, dies);
  WaveTile tile;
  lds::for_each_stage(stage, tiles::rows_of_a(g), tiles::columns_of_b(g), corner,
                      [&](int /*k0*/) { tile.multiply<T>(stage); });
  tiles::with_output(g, has_wide_c, [&](auto c) {
    tiles::store_sums(c.from(corner.row + tile.first_row(), corner.column + tile.first_column()),
                      tile);
  });
}

template <class T>
gemmlab::Launch<gemmlab::Product> make_launch(const gemmlab::Product& planned) {
  const gemmlab::LayoutShape shape = planned.shape();
  const auto grid = tiles::TileGrid::over(shape, lds::kSide, lds::kSide);
  const unsigned blocks = gemmlab::launchable(grid.count(), lds::kThreads);
  return {[=, dies = tiles::count_dies()](const gemmlab::Product& product, hipStream_t stream) {
    hipLaunchKernelGGL(matmul_mfma<T>, tiles::grid_over_batch(blocks, product.batch_count),
                       lds::kThreads, 0, stream, tiles::with_either_c<T>(product),
                       tiles::has_wide_c(product), grid, dies);
  }};
}

const bool forms = gemmlab::for_each_16_bit_form([]<class T, class Out>(T, Out) {
  return gemmlab::Variant<gemmlab::FullGemm<T, Out>>{
      {.name = "matmul_mfma",
       .summary = "AMD matrix cores (v_mfma)",
       .limits = {.archs = gemmlab::archs_with_mfma_16_bit()},
       .kernel_regex = "matmul_",
       .layouts = tiles::any_order_of_a_and_b()},
      [](const gemmlab::Product& product, const gemmlab::Params& /*params*/) {
        tiles::require_aligned_matrices({product.c});
        return tiles::launch_on_copies<T>(product, {"rcr", true}, make_launch<T>);
      }};
});

}  // namespace
