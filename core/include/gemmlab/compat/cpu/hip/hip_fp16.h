// FP16 for the host compiler.
#pragma once

#include "../narrow_float.hpp"
#include "hip_runtime.h"

using __half = gemmlab::cpu::NarrowFloat<10>;
using __half2 = gemmlab::cpu::NarrowPair<__half>;
using half = __half;
using half2 = __half2;

inline __half __float2half(float value) { return value; }
inline __half __float2half_rn(float value) { return value; }
inline __half __double2half(double value) { return value; }
inline float __half2float(__half value) { return value; }
inline __half2 __float2half2_rn(float value) { return {value, value}; }
inline __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
inline float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
