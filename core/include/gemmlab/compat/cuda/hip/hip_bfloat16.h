// HIP's older name for BF16.
#pragma once

#include <gemmlab/float16.hpp>

using hip_bfloat16 = gemmlab::BFloat16;
