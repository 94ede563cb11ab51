// nvcc can compile the host compiler's form of this header.
#pragma once

#include "../../cpu/hip/hip_complex.h"
