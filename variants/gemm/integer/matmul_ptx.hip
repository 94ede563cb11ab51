// matmul_mid's work for int32, with the indices, the bounds test and the loop written in PTX.
// gemmlab: backends=cuda
#include <gemmlab/gemm.hpp>

__global__ void matmul_ptx(gemmlab::Gemm<unsigned> g) {
  int row = 0;
  int column = 0;
  int inside = 0;
  unsigned sum = 0;
  // The braces keep the names local. Outputs are written last, as they may share the inputs'
  // registers.
  asm volatile(
      "{\n"
      ".reg .pred outside, done;\n"
      ".reg .b32 block, side, thread, row, column, left, sum, a<4>, b<4>;\n"
      ".reg .b64 a, b, b_step;\n"
      // ---- Which entry, and is it in C?
      "mov.u32 block, %%ctaid.y; mov.u32 side, %%ntid.y; mov.u32 thread, %%tid.y;\n"
      "mad.lo.u32 row, block, side, thread;\n"
      "mov.u32 block, %%ctaid.x; mov.u32 side, %%ntid.x; mov.u32 thread, %%tid.x;\n"
      "mad.lo.u32 column, block, side, thread;\n"
      "setp.ge.u32 outside, row, %4;\n"
      "setp.ge.or.u32 outside, column, %5, outside;\n"
      "mov.u32 sum, 0;\n"
      "@outside bra finish;\n"
      // ---- Its row of A and its column of B, in bytes.
      "cvt.u64.u32 a, row; mul.lo.u64 a, a, %9; shl.b64 a, a, 2; add.u64 a, a, %7;\n"
      "mad.wide.u32 b, column, 4, %8;\n"
      "shl.b64 b_step, %10, 2;\n"
      "mov.u32 left, %6;\n"
      // ---- Four steps at a time. A test for `left == 0` would never end unless 4 divides k.
      "four:\n"
      ".pragma \"nounroll\";\n"
      "setp.lt.u32 done, left, 4;\n"
      "@done bra one;\n"
      "ld.global.nc.u32 a0, [a];      ld.global.nc.u32 b0, [b]; add.u64 b, b, b_step;\n"
      "ld.global.nc.u32 a1, [a + 4];  ld.global.nc.u32 b1, [b]; add.u64 b, b, b_step;\n"
      "ld.global.nc.u32 a2, [a + 8];  ld.global.nc.u32 b2, [b]; add.u64 b, b, b_step;\n"
      "ld.global.nc.u32 a3, [a + 12]; ld.global.nc.u32 b3, [b]; add.u64 b, b, b_step;\n"
      "mad.lo.u32 sum, a0, b0, sum; mad.lo.u32 sum, a1, b1, sum;\n"
      "mad.lo.u32 sum, a2, b2, sum; mad.lo.u32 sum, a3, b3, sum;\n"
      "add.u64 a, a, 16; sub.u32 left, left, 4;\n"
      "bra four;\n"
      // ---- The remainder.
      "one:\n"
      ".pragma \"nounroll\";\n"
      "setp.eq.u32 done, left, 0;\n"
      "@done bra finish;\n"
      "ld.global.nc.u32 a0, [a]; ld.global.nc.u32 b0, [b];\n"
      "mad.lo.u32 sum, a0, b0, sum;\n"
      "add.u64 a, a, 4; add.u64 b, b, b_step; sub.u32 left, left, 1;\n"
      "bra one;\n"
      "finish:\n"
      "mov.u32 %0, row; mov.u32 %1, column; selp.u32 %2, 0, 1, outside; mov.u32 %3, sum;\n"
      "}"
      : "=r"(row), "=r"(column), "=r"(inside), "=r"(sum)
      : "r"(g.m), "r"(g.n), "r"(g.k), "l"(__cvta_generic_to_global(g.a)),
        "l"(__cvta_generic_to_global(g.b)), "l"(g.lda), "l"(g.ldb));
  if (inside != 0) gemmlab::store_result(g, row, column, sum);
}

static const gemmlab::Variant<gemmlab::Gemm<unsigned>> variant{
    {.name = "matmul_ptx",
     .summary = "One output a thread, in inline PTX",
     .params = {{"block", 16}}},
    [](const gemmlab::Shape&, const gemmlab::Params& params) {
      const dim3 block(params["block"], params["block"]);
      return gemmlab::tiled_launch(matmul_ptx, block, block);
    }};
