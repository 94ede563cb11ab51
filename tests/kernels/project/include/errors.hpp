// Its function is defined in another file.
#pragma once

#include <cuda_runtime.h>

void require_launched(const char* what);
