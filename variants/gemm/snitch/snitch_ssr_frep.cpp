// Streams, and the FREP hardware loop over k. The sequencer feeds the FPU a multiply-add in every
// cycle, while the integer core runs ahead to the next columns.
// gemmlab: backends=cpu
#include "streamed_gemm.hpp"

namespace {

using namespace gemmlab::snitch;

void snitch_ssr_frep(Core& core, const Arguments& g) {
  streamed::multiply(core, g, [](Core& own, Word count, auto step) {
    for (; own.branch(count > Core::kMostIterations);
         count = own.alu(count - Core::kMostIterations))
      own.frep(Core::kMostIterations, step);
    own.frep(count, step);
  });
}

const Variant variant{
    {.name = "snitch_ssr_frep", .summary = "A model of Snitch: streams and the FREP hardware loop"},
    snitch_ssr_frep};

}  // namespace
