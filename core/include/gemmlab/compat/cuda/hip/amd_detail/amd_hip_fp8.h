// Some files include this part of HIP directly.
#pragma once

#include "../hip_fp8.h"
