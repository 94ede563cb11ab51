// Many HIP files include this beside, or in place of, the runtime's header.
#pragma once

#include "hip_runtime.h"
