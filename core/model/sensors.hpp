// What a card's sensors read. They cover the whole card, and any of them may be missing.
#pragma once

#include <string>

#include "model/measured.hpp"

namespace gemmlab {

struct Sensors {
  Measured clock_mhz = {}, power_w = {};
  Measured joules = {};         // a counter, which the card advances several times a second
  std::string throttling = {};  // its causes, or "none"
};

}  // namespace gemmlab
