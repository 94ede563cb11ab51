// Four or seven products of bytes, on MI300's INT8 matrix units, with matmul_limbs's pieces.
// gemmlab: name=packed_tensor backends=hip,cpu
#include "../gemm/integer/limbs/mfma_unit.hpp"
#include "packed_limbs.hpp"

static const gemmlab::Variant<gemmlab::Packed> variant{
    {.name = "packed_tensor",
     .summary = "Four or seven byte products on the INT8 matrix units",
     .limits = {.archs = gemmlab::archs_with_mfma_i8()},
     .kernel_regex = "limbs_"},
    limbs::make_packed_gemm<limbs::MfmaUnit>};
