// CUDA's 8-bit types, for HIP and for the host compiler.
#pragma once

#include "../float8_names.hpp"

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

GEMMLAB_FLOAT8_TYPES_(nv, e4m3, gemmlab::E4m3)
GEMMLAB_FLOAT8_TYPES_(nv, e5m2, gemmlab::E5m2)
GEMMLAB_FLOAT8_CONVERSIONS_(nv)
