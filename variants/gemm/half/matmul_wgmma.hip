// Step 6 for FP16 and BF16. Hopper's warpgroup instructions, fed by TMA, in persistent
// blocks that can pair up. The pieces are in ../hopper/half/.
// gemmlab: step=6 backends=cuda arch=sm_90
#include <gemmlab/gemm.hpp>

#include "../hopper/half/launcher.hpp"
#include "../models/wgmma.hpp"
#include "../tiles/choices.hpp"
#include "../tiles/repack.hpp"

namespace {

template <class T>
gemmlab::Launch<gemmlab::Product> make_launch(const gemmlab::Product& planned,
                                              const gemmlab::Params& params) {
  using Model = models::Wgmma;
  const models::Way way = models::fastest_way(
      Model(planned.shape(), models::Card::current(), planned.batch_count, planned.is_fused()),
      params.all());
  const wgmma::Tiling tiling = Model::tiling_of(way);
  const auto launcher =
      tiles::with_choice<wgmma::kBlockTiles>(tiling.choice, [&]<wgmma::BlockTile Tile>() {
        using Launcher = wgmma::Launcher<T>;
        if (planned.is_fused())
          return Launcher::template with_tile<Tile, Tile.can_fuse()>(planned, tiling);
        return Launcher::template with_tile<Tile, false>(planned, tiling);
      });
  gemmlab::Fields fields = models::fields_of<Model>(way);
  fields.emplace_back("workspace_bytes", static_cast<std::int64_t>(launcher.workspace_bytes()));
  return {launcher, [fields] { return gemmlab::Fields(fields); }};
}

const bool forms = gemmlab::for_each_16_bit_form([]<class T, class Out>(T, Out) {
  return gemmlab::Variant<gemmlab::FullGemm<T, Out>>{
      {.name = "matmul_wgmma",
       .summary = "Hopper's 16-bit tensor cores: wgmma, TMA, clusters, persistent blocks",
       // A parameter that is 0 is chosen by ../models/wgmma.hpp.
       .params = {{"tile_m", 0}, {"tile_n", 0}, {"pairing", 0}, {"parts", 0}},
       .limits = {.archs = {"sm_90"}},
       .kernel_regex = "matmul_",
       .layouts = tiles::any_order_of_a_and_b()},
      [](const gemmlab::Product& product, const gemmlab::Params& params) {
        tiles::require_aligned_matrices({product.c});
        return tiles::launch_on_copies<T>(
            product, {product.layout(), true},
            [&](const gemmlab::Product& aligned) { return make_launch<T>(aligned, params); });
      }};
});

}  // namespace
