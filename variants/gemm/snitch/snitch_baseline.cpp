// Explicit loads and stores, on blocks of 2 x 2 x 2. The core issues one instruction a cycle, and a
// block has 8 multiply-adds among 24, so the FPU cannot be busy for more than a third of the time.
// gemmlab: backends=cpu
#include <gemmlab/snitch.hpp>

namespace {

using namespace gemmlab::snitch;

constexpr Register kA = 4, kB = 8, kC = 12;  // each the first of four, for a 2 x 2 block

// The addresses of a block's two rows.
struct Rows {
  Word at[2];

  void advance(Core& core, int count, Word bytes) {
    for (int row = 0; row < count; ++row) at[row] = core.add(at[row], bytes);
  }
};

void load(Core& core, Register first, const Rows& from, int rows, int columns) {
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) core.fld(first + 2 * i + j, from.at[i], 8 * j);
  }
}

// The C++ loops here stand for unrolled code and cost no cycles. Only `core.loop` is a loop in the
// modelled program.
void add_block(Core& core, const Rows& a, const Rows& b, const Rows& c, int rows, int columns,
               int depth) {
  load(core, kC, c, rows, columns);
  load(core, kA, a, rows, depth);
  load(core, kB, b, depth, columns);
  const auto for_each_entry = [&](auto visit) {
    for (int at = 0; at < rows * columns; ++at) visit(at / columns, at % columns);
  };
  for (int l = 0; l < depth; ++l) {
    for_each_entry([&](int i, int j) {
      core.fmadd(kC + 2 * i + j, kA + 2 * i + l, kB + 2 * l + j, kC + 2 * i + j);
    });
  }
  for_each_entry([&](int i, int j) { core.fsd(kC + 2 * i + j, c.at[i], 8 * j); });
}

// Calls step(2) for each pair of `count`, and step(1) for a remainder.
template <class Step>
void in_pairs(Core& core, Word count, Step step) {
  core.loop(core.alu(count / 2), [&] { step(2); });
  if (core.branch(core.alu(count % 2) != 0)) step(1);
}

void snitch_baseline(Core& core, const Arguments& g) {
  const Word two_of_a = core.alu(16 * g.ldA), two_of_b = core.alu(16 * g.ldB),
             two_of_c = core.alu(16 * g.ldC);
  const auto rows_at = [&](Word first, Word pitch) {
    return Rows{{first, core.add(first, core.alu(8 * pitch))}};
  };
  const auto copy_of = [&](const Rows& rows) {
    return Rows{{core.alu(rows.at[0]), core.alu(rows.at[1])}};
  };
  Rows a_rows = rows_at(g.A, g.ldA);
  Rows c_rows = rows_at(g.C, g.ldC);
  in_pairs(core, g.N, [&](int rows) {
    Rows b_columns = rows_at(g.B, g.ldB);
    Rows c = copy_of(c_rows);
    in_pairs(core, g.M, [&](int columns) {
      Rows a = copy_of(a_rows);
      Rows b = copy_of(b_columns);
      in_pairs(core, g.K, [&](int depth) {
        add_block(core, a, b, c, rows, columns, depth);
        a.advance(core, rows, 16);
        b.advance(core, 2, two_of_b);
      });
      b_columns.advance(core, 2, 16);
      c.advance(core, rows, 16);
    });
    a_rows.advance(core, 2, two_of_a);
    c_rows.advance(core, 2, two_of_c);
  });
}

const Variant variant{
    {.name = "snitch_baseline", .summary = "A model of Snitch: explicit loads and stores"},
    snitch_baseline};

}  // namespace
