// What the two stream kernels share: A and B arrive through ft0 and ft1, and a row of C is done
// four columns at a time. Four sums are what it takes to hide the latency of a multiply-add.
#pragma once

#include <gemmlab/snitch.hpp>

namespace streamed {

using namespace gemmlab::snitch;

inline constexpr Word kWidth = 4;
inline constexpr Register kFirstSum = 3;

// For `groups` groups of `width` columns, the first of which starts at `b`.
inline void start_streams(Core& core, const Arguments& g, Word b, Word groups, Word width) {
  // The stream of A repeats a row for each group, and delivers each value once for each column.
  start_stream(core, 0, g.A, {{g.K, 8}, {groups, 0}, {g.N, core.alu(8 * g.ldA)}}, width);
  // The stream of B runs along a group, down k and on to the next group, and repeats for each row.
  start_stream(core, 1, b, {{width, 8}, {g.K, core.alu(8 * g.ldB)}, {groups, 8 * width}, {g.N, 0}});
}

// `over_k(core, count, step)` runs `step` for each k. That loop is all that the kernels differ in.
template <class OverK>
void multiply(Core& core, const Arguments& g, OverK over_k) {
  const auto columns_from = [&](Word offset, Word groups, int width) {
    const auto for_each_sum = [&](auto visit) {
      for (int j = 0; j < width; ++j) visit(kFirstSum + j, 8 * j);
    };
    start_streams(core, g, core.add(g.B, offset), groups, width);
    core.use_streams(true);
    const Word pitch = core.alu(8 * g.ldC);
    Word row = core.add(g.C, offset);
    core.loop(g.N, [&] {
      Word c = core.alu(row);
      core.loop(groups, [&] {
        for_each_sum([&](Register sum, int at) { core.fld(sum, c, at); });
        over_k(core, g.K,
               [&] { for_each_sum([&](Register sum, int) { core.fmadd(sum, ft0, ft1, sum); }); });
        for_each_sum([&](Register sum, int at) { core.fsd(sum, c, at); });
        c = core.add(c, 8 * width);
      });
      row = core.add(row, pitch);
    });
    core.fence();
    core.use_streams(false);
  };
  const Word groups = core.alu(g.M / kWidth);
  const Word rest = core.alu(g.M % kWidth);
  if (core.branch(groups != 0)) columns_from(0, groups, kWidth);
  if (core.branch(rest != 0))
    columns_from(core.alu(8 * kWidth * groups), 1, static_cast<int>(rest));
}

}  // namespace streamed
