// BF16 for the host compiler.
#pragma once

#include "../float16_functions.hpp"
#include "hip_runtime.h"

using __hip_bfloat16 = gemmlab::BFloat16;
using __hip_bfloat16_raw = gemmlab::cpu::Float16Bits<__hip_bfloat16>;
using __hip_bfloat162 = gemmlab::cpu::Float16Pair<__hip_bfloat16>;

GEMMLAB_FLOAT16_CONVERSIONS_(bfloat16, __hip_bfloat16, __hip_bfloat162)
