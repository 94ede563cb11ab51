// int32 as ten products of bytes, on Hopper's INT8 matrix units. limbs/plan.hpp has the method.
// gemmlab: backends=cuda arch=sm_90
#include "limbs/limb_gemm.hpp"
#include "limbs/wgmma_unit.hpp"

static const gemmlab::Variant<gemmlab::Gemm<unsigned>> variant{
    {.name = "matmul_limbs",
     .summary = "int32 as ten byte products on the INT8 matrix units",
     .limits = {.archs = {"sm_90"}},
     .kernel_regex = "limbs_"},
    limbs::make_int32_gemm<limbs::WgmmaUnit>};
