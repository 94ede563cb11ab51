// Why a case cannot run, as far as that is known before it starts. Empty means that it can.
#pragma once

#include <string>

#include "measure/trial.hpp"

namespace gemmlab {

std::string outside_limits(const VariantInfo& variant, const Task& task);

std::string other_type_of_c(const VariantEntry& variant, const Task& task);
std::string beyond_device(const DeviceInfo& device, const Task& task);
std::string too_large(const Footprint& needed, const Footprint& free, bool one_pool);
std::string too_slow_to_emulate(double seconds_a_launch, const Protocol& protocol,
                                const Task& task);
std::string too_large_to_watch(const Task& task, const Protocol& protocol, double free_bytes);
// A guess, for before the first launch.
double emulated_seconds(const Task& task, int cores);

}  // namespace gemmlab
