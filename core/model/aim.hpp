// What `tune` and `compare` judge a kernel by.
#pragma once

#include <cstdint>

namespace gemmlab {

enum class Aim : std::uint8_t { kSpeed, kEnergy };

}  // namespace gemmlab
