// Further launches of a kernel that has failed or looks odd, to find out why.
#pragma once

#include "measure/launcher.hpp"

namespace gemmlab {

struct PassingPrecision {
  Precision precision;
  Accuracy accuracy;  // on the case's own data
};

// The `--precision` at which a kernel that loses digits would pass. There is none unless its errors
// are small enough to come from rounding.
std::optional<PassingPrecision> find_passing_precision(const Task& task, Device& device,
                                                       const ErasedLaunch& launch);

// Whether the result is right only when the whole device is waited for.
bool ignores_its_stream(Launcher& launcher, Workload& workload);

// How many threads a launch on the host keeps busy.
double count_busy_threads(Launcher& launcher);

}  // namespace gemmlab
