// CUDA's name for HIP's header.
#pragma once

#include <hip/hip_cooperative_groups.h>
