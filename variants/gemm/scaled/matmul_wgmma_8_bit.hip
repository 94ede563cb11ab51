// Step 6 for FP8 and INT8. It is the 16-bit kernel with another consumer, which applies the scales.
// The pieces are in ../hopper/scaled/.
// gemmlab: name=matmul_wgmma step=6 backends=cuda arch=sm_90
#include <gemmlab/gemm.hpp>

#include "../hopper/scaled/kernel.hpp"
#include "../models/wgmma.hpp"
#include "../tiles/choices.hpp"
#include "../tiles/repack.hpp"
#include "../tiles/scaled.hpp"

namespace {

gemmlab::Launch<gemmlab::Product> make_launch(const gemmlab::Product& planned,
                                              std::map<std::string, int> wanted) {
  using Model = models::Wgmma;
  // The parts of a split k are added as floats.
  if (planned.sum.is_integer()) wanted["parts"] = 1;
  const models::Way way =
      models::fastest_way(Model::for_8_bits(planned, models::Card::current()), wanted);
  const wgmma::Tiling tiling = Model::tiling_of(way);
  return {tiles::with_choice<wgmma::kBlockTiles>(
              tiling.choice,
              [&]<wgmma::BlockTile Tile>() { return wgmma::scaled_launch<Tile>(planned, tiling); }),
          [way] { return models::fields_of<Model>(way); }};
}

gemmlab::Launch<gemmlab::Product> factory(const gemmlab::Product& product,
                                          const gemmlab::Params& params) {
  tiles::require_blocks_of_columns(product);
  return tiles::launch_on_copies<std::uint8_t>(
      product, {"rcr", true},
      [&](const gemmlab::Product& aligned) { return make_launch(aligned, params.all()); });
}

const bool forms = gemmlab::for_each_8_bit_form<gemmlab::E4m3, gemmlab::E5m2, signed char>(
    []<class T, class Out>(T, Out) {
      return gemmlab::Variant<gemmlab::ScaledGemm<T, Out>>{
          {.name = "matmul_wgmma",
           .summary = "Hopper's 8-bit tensor cores, with sums promoted to f32",
           // A parameter that is 0 is chosen by ../models/wgmma.hpp.
           .params = {{"tile_m", 0}, {"tile_n", 0}, {"pairing", 0}, {"parts", 0}},
           .limits = {.archs = {"sm_90"}},
           .kernel_regex = "matmul_",
           .layouts = tiles::layouts_of_8_bits()},
          factory};
    });

}  // namespace
