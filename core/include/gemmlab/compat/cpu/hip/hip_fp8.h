// HIP's 8-bit types, for the host compiler and for nvcc.
#pragma once

#include "../../float8_names.hpp"

enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };

GEMMLAB_FLOAT8_TYPES_(hip, e4m3, gemmlab::E4m3)
GEMMLAB_FLOAT8_TYPES_(hip, e5m2, gemmlab::E5m2)
GEMMLAB_FLOAT8_TYPES_(hip, e4m3_fnuz, gemmlab::E4m3Fnuz)
GEMMLAB_FLOAT8_TYPES_(hip, e5m2_fnuz, gemmlab::E5m2Fnuz)
GEMMLAB_FLOAT8_CONVERSIONS_(hip)
