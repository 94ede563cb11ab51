// Stream semantic registers remove the loads of A and B. The loop over k is still in software, so
// four of its six instructions are multiply-adds.
// gemmlab: backends=cpu
#include "streamed_gemm.hpp"

namespace {

using namespace gemmlab::snitch;

void snitch_ssr(Core& core, const Arguments& g) {
  streamed::multiply(core, g, [](Core& own, Word count, auto step) { own.loop(count, step); });
}

const Variant variant{
    {.name = "snitch_ssr", .summary = "A model of Snitch: stream semantic registers"}, snitch_ssr};

}  // namespace
