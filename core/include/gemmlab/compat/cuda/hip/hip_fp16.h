// HIP's name for CUDA's header.
#pragma once

#include <cuda_fp16.h>
