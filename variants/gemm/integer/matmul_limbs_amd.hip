// int32 as ten products of bytes, on MI300's INT8 matrix units. limbs/plan.hpp has the method.
// gemmlab: name=matmul_limbs backends=hip,cpu
#include "limbs/limb_gemm.hpp"
#include "limbs/mfma_unit.hpp"

static const gemmlab::Variant<gemmlab::Gemm<unsigned>> variant{
    {.name = "matmul_limbs",
     .summary = "int32 as ten byte products on the INT8 matrix units",
     .limits = {.archs = gemmlab::archs_with_mfma_i8()},
     .kernel_regex = "limbs_"},
    limbs::make_int32_gemm<limbs::MfmaUnit>};
