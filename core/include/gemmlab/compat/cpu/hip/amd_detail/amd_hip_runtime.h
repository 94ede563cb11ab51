// Some files include this part of HIP directly.
#pragma once

#include "../hip_runtime.h"
