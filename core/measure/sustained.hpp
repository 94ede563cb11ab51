// Speed and power in a long run. The run is made of *stretches*: launches back to back on one set
// of inputs, which give one sample each.
#pragma once

#include "measure/entrant.hpp"

namespace gemmlab {

struct Sustaining {
  double seconds;  // that the samples cover
  double longest_stretch;
  bool repeats_result;  // each launch overwrites the result of the one before
  std::function<void()> before_stretch;
};

// Replaces the samples of the entrant's paused launches. It throws a WrongResult, or Declined.
void sustain(const Sustaining& request, Device& device, Workload& workload, Entrant& entrant);

}  // namespace gemmlab
