// Finds the `--precision` at which a kernel that loses digits would pass.
#pragma once

#include "measure/launcher.hpp"

namespace gemmlab {

struct PassingPrecision {
  Precision precision;
  Accuracy accuracy;  // on the case's own data
};

// Nothing, unless single terms come back just slightly off, and every check then passes at one.
std::optional<PassingPrecision> find_passing_precision(const Task& task, Device& device,
                                                       const ErasedLaunch& launch);

}  // namespace gemmlab
