// HIP's complex types, for the host compiler and for nvcc.
#pragma once

#include "../../complex_names.hpp"

GEMMLAB_COMPLEX_NAMES_(hip)
