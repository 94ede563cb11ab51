// HIP for the host compiler: each GPU thread is a fiber, and blocks spread over the cores.
#pragma once

// The standard headers come first, because some use the words that language.hpp defines.
#include <cassert>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <string>

#include "../amd_builtins.hpp"
#include "../atomics.hpp"
#include "../ext_vector.hpp"
#include "../host_api.hpp"
#include "../language.hpp"
#include "../launch.hpp"
#include "../math.hpp"
#include "../wave.hpp"
// After the keywords that it uses.
#include "../../vector_operators.hpp"
