// CUDA's complex types, for HIP and for the host compiler.
#pragma once

#include "../complex_names.hpp"

GEMMLAB_COMPLEX_NAMES_(cu)
