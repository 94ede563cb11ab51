// matmul_hopper and both kernels of matmul_wgmma with one tile each, as all their tiles would take
// minutes to compile.
// gemmlab: backends=cuda
#include <gemmlab/gemm.hpp>

#include "hopper/fp64/native_gemm.hpp"
#include "hopper/scaled/kernel.hpp"
#include "tiles/lines.hpp"

namespace {

// With few multiprocessors, each block of a small product has several tiles.
template <class Make>
auto on_two_multiprocessors(Make make) {
  return [=](const gemmlab::Product& planned, const gemmlab::Params& params) {
    const auto memory = gemmlab::workspace<char>(1 << 20);
    const gemmlab::Allotment two{[&](std::size_t /*bytes*/) { return memory.get(); }, 2};
    gemmlab::allotment() = &two;
    auto launch = make(planned, params["parts"]);
    gemmlab::allotment() = nullptr;
    launch.report = [memory] { return gemmlab::Fields(); };
    return launch;
  };
}

using Doubles = gemmlab::FullGemm<double>;
using Halves = gemmlab::FullGemm<gemmlab::BFloat16>;

const gemmlab::Variant<Doubles> fp64{
    {.name = "fp64",
     .params = {{"parts", 1}},
     .limits = {.archs = {"sm_90"}},
     .layouts = tiles::any_order_of_a_and_b()},
    on_two_multiprocessors([](const gemmlab::Product& planned, int parts) {
      return gemmlab::Launch<Doubles>{
          hopper::NativeGemm<double>::with_tile<hopper::block_tile(64, 128, 1), true>(
              planned.shape(), planned.batch_count, parts)};
    })};

const gemmlab::Variant<Halves> half{
    {.name = "half",
     .params = {{"parts", 1}},
     .limits = {.pitch_multiple = 8, .archs = {"sm_90"}},
     .layouts = tiles::any_order_of_a_and_b()},
    on_two_multiprocessors([](const gemmlab::Product& planned, int parts) {
      constexpr std::size_t kChoice = 2;
      return gemmlab::Launch<gemmlab::Product>{
          wgmma::Launcher<gemmlab::BFloat16>::with_tile<wgmma::kBlockTiles[kChoice], true>(
              planned, {kChoice, wgmma::Shares::kB, parts})};
    })};

const gemmlab::Variant<gemmlab::ScaledGemm<gemmlab::E4m3, gemmlab::BFloat16>> fp8{
    {.name = "fp8",
     .params = {{"parts", 1}},
     .limits = {.pitch_multiple = 16, .archs = {"sm_90"}},
     .layouts = {"rcr"}},
    on_two_multiprocessors([](const gemmlab::Product& planned, int parts) {
      return gemmlab::Launch<gemmlab::Product>{
          wgmma::scaled_launch<wgmma::kBlockTiles[0]>(planned, {0, wgmma::Shares::kB, parts})};
    })};

}  // namespace
