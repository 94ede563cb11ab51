// CUDA's names for HIP's header and its types.
#pragma once

#if __has_include(<hip/hip_bf16.h>)
#include <hip/hip_bf16.h>

using __nv_bfloat162 = __hip_bfloat162;
using nv_bfloat162 = __hip_bfloat162;
#define __nv_bfloat16_raw __hip_bfloat16_raw
#else
// ROCm has that header from 5.7 on. For older releases, this supplies just single values and their
// conversions.
#include <gemmlab/float16.hpp>

using __hip_bfloat16 = gemmlab::BFloat16;
constexpr __hip_bfloat16 __float2bfloat16(float value) { return value; }
constexpr __hip_bfloat16 __float2bfloat16_rn(float value) { return value; }
constexpr float __bfloat162float(__hip_bfloat16 value) { return value; }
#endif

using __nv_bfloat16 = __hip_bfloat16;
using nv_bfloat16 = __hip_bfloat16;
