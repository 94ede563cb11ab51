// Four or seven products of bytes, on Hopper's INT8 matrix units, with matmul_limbs's pieces.
// gemmlab: backends=cuda arch=sm_90
#include "../gemm/integer/limbs/wgmma_unit.hpp"
#include "packed_limbs.hpp"

static const gemmlab::Variant<gemmlab::Packed> variant{
    {.name = "packed_tensor",
     .summary = "Four or seven byte products on the INT8 matrix units",
     .limits = {.archs = {"sm_90"}},
     .kernel_regex = "limbs_"},
    limbs::make_packed_gemm<limbs::WgmmaUnit>};
