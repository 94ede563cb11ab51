// runner --kernel examples/snitch_kernel.cpp --n 32
//
// One entry of C at a time, with all three matrices on streams. Each multiply-add waits for the one
// before it, so the FPU is busy a quarter of the time at best. Try four sums.
#include <gemmlab/snitch.hpp>

using namespace gemmlab::snitch;

static void one_sum(Core& core, const Arguments& g) {
  constexpr Register kSum = 3;
  const Word a_row = core.alu(8 * g.ldA), b_row = core.alu(8 * g.ldB), c_row = core.alu(8 * g.ldC);
  start_stream(core, 0, g.A, {{g.K, 8}, {g.M, 0}, {g.N, a_row}});
  start_stream(core, 1, g.B, {{g.K, b_row}, {g.M, 8}, {g.N, 0}});
  start_stream(core, 2, g.C, {{g.M, 8}, {g.N, c_row}}, 1, kStartWrite);
  core.use_streams(true);
  Word row = g.C;
  core.loop(g.N, [&] {
    Word entry = core.alu(row);
    core.loop(g.M, [&] {
      core.fld(kSum, entry);
      core.frep(g.K, [&] { core.fmadd(kSum, ft0, ft1, kSum); });
      core.fmv(ft2, kSum);
      entry = core.add(entry, 8);
    });
    row = core.add(row, c_row);
  });
  core.fence();
  core.use_streams(false);
}

static const Variant variant{{.name = "one_sum"}, one_sum};
