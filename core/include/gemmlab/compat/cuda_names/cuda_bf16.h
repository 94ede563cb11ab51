// CUDA's names for HIP's header and its types, which ROCm has from 5.7 on.
#pragma once

#if __has_include(<hip/hip_bf16.h>)
#include <hip/hip_bf16.h>

using __nv_bfloat16 = __hip_bfloat16;
using __nv_bfloat162 = __hip_bfloat162;
using nv_bfloat16 = __hip_bfloat16;
using nv_bfloat162 = __hip_bfloat162;
#endif
