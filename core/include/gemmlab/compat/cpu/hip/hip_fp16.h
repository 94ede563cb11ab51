// FP16 for the host compiler.
#pragma once

#include "../narrow_functions.hpp"
#include "hip_runtime.h"

using __half = gemmlab::Half;
using __half2 = gemmlab::cpu::NarrowPair<__half>;
using __half_raw = gemmlab::cpu::NarrowBits<__half>;
using half = __half;
using half2 = __half2;

GEMMLAB_NARROW_CONVERSIONS_(half, __half, __half2)
