// FP16 for the host compiler.
#pragma once

#include "../float16_functions.hpp"
#include "hip_runtime.h"

using __half = gemmlab::Half;
using __half2 = gemmlab::cpu::Float16Pair<__half>;
using __half_raw = gemmlab::cpu::Float16Bits<__half>;
using __half2_raw = __half2;
using half = __half;
using half2 = __half2;

GEMMLAB_FLOAT16_CONVERSIONS_(half, __half, __half2)
