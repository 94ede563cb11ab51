// HIP keeps all of cooperative groups in one header.
#pragma once

#include <hip/hip_cooperative_groups.h>
