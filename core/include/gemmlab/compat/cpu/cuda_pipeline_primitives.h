// CUDA has its primitives for cp.async under this name too.
#pragma once

#include "cuda_pipeline.h"
