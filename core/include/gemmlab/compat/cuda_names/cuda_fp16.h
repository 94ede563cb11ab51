// CUDA's name for HIP's header.
#pragma once

#include <hip/hip_fp16.h>
