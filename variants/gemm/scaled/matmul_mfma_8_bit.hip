// Step 5 for FP8 and INT8, on AMD. It has the tiles of the 16-bit kernel, in which a stage is now
// 128 steps of k: one block of scales. Each stage is summed alone, and is then scaled and added to
// the totals.
// gemmlab: name=matmul_mfma step=5 backends=hip,cpu
#include "../tiles/amd/lds_pipeline.hpp"
#include "../tiles/output.hpp"
#include "../tiles/repack.hpp"
#include "../tiles/scaled.hpp"

namespace {

namespace amd = gemmlab::amd;

// `Total` is float, or unsigned for a C of integers.
template <class T, class Total>
class ScaledWaveTile : public lds::WavePlaces {
 public:
  // `scales` has one for each of the lane's rows. Only a few sums of the stage exist at a time,
  // which saves registers.
  __device__ void multiply(lds::Stage& stage, const float (&scales)[kParts]) {
    using Sums = std::conditional_t<std::is_integral_v<T>, amd::Int4, amd::Float4>;
    lds::Halves rows[2][kParts];
#pragma unroll
    for (int i = 0; i < 2 * kParts; ++i)
      rows[i / kParts][i % kParts] = stage.a.read(first_row() + 16 * (i % kParts), i / kParts);
#pragma unroll
    for (int j = 0; j < kParts; ++j) {
      Sums sums[kParts] = {};
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const lds::Halves columns = stage.b.read(first_column() + 16 * j, half);
#pragma unroll
        for (int i = 0; i < kParts; ++i)
          amd::mfma_16x16x32<T>(sums[i], columns.first, rows[half][i].first);
#pragma unroll
        for (int i = 0; i < kParts; ++i)
          amd::mfma_16x16x32<T>(sums[i], columns.second, rows[half][i].second);
      }
#pragma unroll
      for (int at = 0; at < 4 * kParts; ++at) {
        const auto sum = static_cast<Total>(sums[at / 4][at % 4]);
        totals_[at / 4][4 * j + at % 4] +=
            std::is_integral_v<Total> ? sum : static_cast<Total>(scales[at / 4]) * sum;
      }
    }
  }

  template <class ScaleOf>
  __device__ void scale_columns(ScaleOf scale_of) {
#pragma unroll
    for (int at = 0; at < 4 * kParts; ++at) {
      const auto scale = static_cast<Total>(scale_of(column(at / 2) + at % 2));
#pragma unroll
      for (auto& row : totals_) row[at] *= scale;
    }
  }

  [[nodiscard]] __device__ tiles::Pair<Total> pair(int index) const {
    return {totals_[index / 8][index % 8 * 2], totals_[index / 8][index % 8 * 2 + 1]};
  }

 private:
  Total totals_[kParts][4 * kParts] = {};
};

// C has the type `of_c`, whatever that of the pointer says.
template <class T, class Total>
__global__ void __launch_bounds__(lds::kThreads, 2)
    matmul_mfma_scaled(gemmlab::ScaledGemm<T, Total> g, gemmlab::ElementType of_c,
                       tiles::TileGrid grid, int dies) {
  __shared__ lds::Stage stage;
  const tiles::TilePlace corner = lds::corner_of_block(grid, dies);
  ScaledWaveTile<T, Total> tile;
  const int row = corner.row + tile.first_row(), column = corner.column + tile.first_column();
  const bool has_column_scales = g.scale_b.lines == 1;
  lds::for_each_stage(stage, tiles::Lines<T>{g.a, g.m, g.k, g.lda, true},
                      tiles::Lines<T>{g.b, g.n, g.k, g.ldb, true}, corner, [&](int k0) {
                        const float of_b =
                            has_column_scales ? 1 : g.scale_b.at(min(column, g.n - 1), k0);
                        float scales[tile.kParts];
#pragma unroll
                        for (int i = 0; i < tile.kParts; ++i)
                          scales[i] = of_b * g.scale_a.at(min(row + tile.row(8 * i), g.m - 1), k0);
                        tile.multiply(stage, scales);
                      });
  if (has_column_scales)
    tile.scale_columns([&](int within) { return g.scale_b.at(min(column + within, g.n - 1), 0); });

  const auto store_as = [&]<class Out>(Out /*element*/) {
    tiles::store_sums(tiles::output_of<Out, Total>(g).from(row, column), tile);
  };
  if constexpr (std::is_floating_point_v<Total>) {
    constexpr auto kHalf = gemmlab::ElementType::of<gemmlab::Half>();
    constexpr auto kBFloat16 = gemmlab::ElementType::of<gemmlab::BFloat16>();
    if (of_c == kHalf) return store_as(gemmlab::Half());
    if (of_c == kBFloat16) return store_as(gemmlab::BFloat16());
  }
  store_as(Total());
}

template <class T, class Total>
gemmlab::Launch<gemmlab::Product> make_launch(const gemmlab::Product& planned) {
  const auto grid = tiles::TileGrid::over(planned.shape(), lds::kSide, lds::kSide);
  const unsigned blocks = gemmlab::launchable(grid.count(), lds::kThreads);
  return {[=, dies = tiles::count_dies()](const gemmlab::Product& product, hipStream_t stream) {
    const auto g = gemmlab::ScaledGemm<T, Total>::of(product);
    hipLaunchKernelGGL((matmul_mfma_scaled<T, Total>), blocks, lds::kThreads, 0, stream, g,
                       product.c.type, grid, dies);
  }};
}

template <class T, class Total>
gemmlab::Launch<gemmlab::Product> factory(const gemmlab::Product& product,
                                          const gemmlab::Params& /*params*/) {
  tiles::require_blocks_of_columns(product);
  return tiles::launch_on_copies<std::uint8_t>(product, {"rcr", true}, make_launch<T, Total>);
}

const bool forms = gemmlab::for_each_8_bit_form<gemmlab::E4m3Fnuz, gemmlab::E5m2Fnuz, signed char>(
    []<class T, class Out>(T, Out) {
      return gemmlab::Variant<gemmlab::ScaledGemm<T, Out>>{
          {.name = "matmul_mfma",
           .summary = "AMD matrix cores (v_mfma)",
           .limits = {.archs = std::is_integral_v<T> ? gemmlab::archs_with_mfma_i8()
                                                     : gemmlab::archs_with_mfma_fnuz()},
           .kernel_regex = "matmul_",
           .layouts = tiles::layouts_of_8_bits()},
          factory<T, gemmlab::SumOf<Out>>};
    });

}  // namespace
