// Turns what a trial found into a result.
#pragma once

#include "model/case.hpp"
#include "model/result.hpp"

namespace gemmlab {

// Where cases run.
struct Site {
  DeviceInfo device;
  Versions versions = {};
  Fields ceilings = {};
};

// `baseline` is from the same trial. It has no samples unless it ran and passed.
Result make_result(const Task& task, const Setup& setup, Outcome outcome, const Outcome& baseline,
                   const Site& site);

}  // namespace gemmlab
