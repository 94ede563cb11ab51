// BF16 for the host compiler.
#pragma once

#include "../narrow_functions.hpp"
#include "hip_runtime.h"

using __hip_bfloat16 = gemmlab::BFloat16;
using __hip_bfloat16_raw = gemmlab::cpu::NarrowBits<__hip_bfloat16>;
using __hip_bfloat162 = gemmlab::cpu::NarrowPair<__hip_bfloat16>;

GEMMLAB_NARROW_CONVERSIONS_(bfloat16, __hip_bfloat16, __hip_bfloat162)
