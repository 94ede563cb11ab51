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

// `baseline` holds the baseline's samples from the same rounds, if it passed.
Result make_result(const Task& task, const Setup& setup, Outcome outcome, const Samples& baseline,
                   const Site& site);

}  // namespace gemmlab
