// BF16 for the host compiler.
#pragma once

#include "../narrow_float.hpp"
#include "hip_runtime.h"

using __hip_bfloat16 = gemmlab::cpu::NarrowFloat<7>;
using __hip_bfloat162 = gemmlab::cpu::NarrowPair<__hip_bfloat16>;

inline __hip_bfloat16 __float2bfloat16(float value) { return value; }
inline __hip_bfloat16 __float2bfloat16_rn(float value) { return value; }
inline __hip_bfloat16 __double2bfloat16(double value) { return value; }
inline float __bfloat162float(__hip_bfloat16 value) { return value; }
inline __hip_bfloat162 __float2bfloat162_rn(float value) { return {value, value}; }
inline __hip_bfloat162 __floats2bfloat162_rn(float low, float high) { return {low, high}; }
inline float2 __bfloat1622float2(__hip_bfloat162 pair) { return {pair.x, pair.y}; }
