// Step 6. On Hopper the Tensor Memory Accelerator (TMA) fetches the operands, so some warps only
// start copies and the others only multiply. Blocks are persistent: each works through many tiles.
// Tiles that would leave the card idle are cut along k. Start reading at
// hopper/fp64/native_gemm.hpp.
// gemmlab: step=6 backends=cuda arch=sm_90
#include <gemmlab/gemm.hpp>

#include "hopper/fp64/native_gemm.hpp"
#include "models/hopper.hpp"
#include "tiles/batch_grid.hpp"
#include "tiles/choices.hpp"

namespace {

template <class T>
gemmlab::Launch<gemmlab::FullGemm<T>> make_launch(const gemmlab::Product& planned,
                                                  const gemmlab::Params& params) {
  tiles::require_aligned_matrices({planned.a, planned.b, planned.c});
  const gemmlab::LayoutShape shape = planned.shape();
  using Model = models::Hopper<T>;
  const models::Way way = models::fastest_way(
      Model(shape, models::Card::current(), planned.batch_count, planned.is_fused()), params.all());
  const auto gemm =
      tiles::with_choice<hopper::kBlockTiles>(way.form, [&]<hopper::BlockTile Tile>() {
        using Gemm = hopper::NativeGemm<T>;
        if (planned.is_fused())
          return Gemm::template with_tile<Tile, Tile.can_fuse()>(shape, planned.batch_count,
                                                                 way.parts);
        return Gemm::template with_tile<Tile, false>(shape, planned.batch_count, way.parts);
      });
  gemmlab::Fields fields = models::fields_of<Model>(way);
  fields.emplace_back("workspace_bytes", static_cast<std::int64_t>(gemm.workspace_bytes()));
  return {gemm, [fields] { return gemmlab::Fields(fields); }};
}

template <class T>
gemmlab::Variant<gemmlab::FullGemm<T>> variant() {
  return {{.name = "matmul_hopper",
           .summary = "Hopper's FP64 tensor cores: TMA, warp specialisation, persistent blocks",
           .params = {{"tile_m", 0}, {"tile_n", 0}, {"parts", 0}},  // 0 means automatic.
           .limits = {.archs = {"sm_90"}},
           .layouts = tiles::any_order_of_a_and_b()},
          make_launch<T>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
