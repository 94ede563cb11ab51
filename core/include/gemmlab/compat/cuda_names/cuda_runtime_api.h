// Many CUDA files include this beside, or in place of, the runtime's header.
#pragma once

#include "cuda_runtime.h"
