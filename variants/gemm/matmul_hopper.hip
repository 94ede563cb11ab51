// Step 6. Native FP64 on Hopper: the copy engine, specialised warps, persistent blocks, and a cut
// along k for the tiles that would leave the card idle. The pieces are in hopper/.
// gemmlab: step=6 backends=cuda arch=sm_90
#include <gemmlab/gemm.hpp>

#include "hopper/native_gemm.hpp"
#include "hopper/tiling_rule.hpp"

namespace {

template <std::size_t Choice = 0>
gemmlab::Launch<gemmlab::Gemm<double>> launch_for(const gemmlab::Shape& shape,
                                                  const hopper::Tiling& tiling) {
  constexpr hopper::TileChoice kTile = hopper::kTileChoices[Choice];
  if constexpr (Choice + 1 < hopper::kTileChoices.size()) {
    if (tiling.rows != kTile.rows || tiling.columns != kTile.columns)
      return launch_for<Choice + 1>(shape, tiling);
  }
  const hopper::NativeGemm<kTile.rows, kTile.columns> gemm(shape, tiling.parts);
  const gemmlab::Fields fields{
      {"tile_m", tiling.rows},
      {"tile_n", tiling.columns},
      {"parts", tiling.parts},
      {"workspace_bytes", static_cast<std::int64_t>(gemm.workspace_bytes())}};
  return {gemm, [fields] { return gemmlab::Fields(fields); }};
}

const gemmlab::Variant<gemmlab::Gemm<double>> variant{
    {.name = "matmul_hopper",
     .summary = "Native FP64 on Hopper: TMA, warp specialisation, persistent blocks, split-K",
     .params = {{"tile_m", 0}, {"tile_n", 0}, {"parts", 0}},  // 0: by the rule
     .limits = {.archs = {"sm_90"}}},
    [](const gemmlab::Shape& shape, const gemmlab::Params& params) {
      return launch_for(
          shape, hopper::choose_tiling(shape, gemmlab::multiprocessors(),
                                       {params["tile_m"], params["tile_n"], params["parts"]}));
    }};

}  // namespace
