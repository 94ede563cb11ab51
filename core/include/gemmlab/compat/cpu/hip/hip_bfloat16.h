// HIP's older name for BF16.
#pragma once

#include <gemmlab/narrow_float.hpp>

using hip_bfloat16 = gemmlab::BFloat16;
