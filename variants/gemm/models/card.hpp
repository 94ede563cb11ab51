// What the time models know of a card, or of the part of it that a stream owns.
#pragma once

#include <gemmlab/runtime.hpp>

#include "constants.hpp"

namespace models {

// Times are in cycles of this clock, an H100's, so a card's own clock is part of its constants.
inline constexpr double kCyclesASecond = 1.98e9;

struct Card {
  int multiprocessors;
  double copied_bytes_a_second;  // read and written
  double fp64_slowdown = 1;      // beside an H100, for each multiprocessor
  Constants constants = {};

  static Card current() {
    constexpr double kCopysShareOfPeak = 0.89;
    const gemmlab::DeviceRates rates = gemmlab::device_rates();
    const int usable = gemmlab::multiprocessors();
    return {usable, kCopysShareOfPeak * rates.memory_bytes_a_second_each * usable,
            rates.fp32_over_fp64 / 2.0};
  }

  [[nodiscard]] double copying_cycles(double bytes) const {
    return bytes / copied_bytes_a_second * kCyclesASecond;
  }
  // For a kernel that does little but move these bytes.
  [[nodiscard]] double pass_cycles(double bytes) const {
    constexpr double kLaunch = 4000;
    return kLaunch + copying_cycles(bytes);
  }
};

}  // namespace models
