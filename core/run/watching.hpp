// The further launch of each case in which the cpu backend sees every access.
#pragma once

#include "model/result.hpp"
#include "worker/worker.hpp"

namespace gemmlab {

// Gives each result that can be watched its report, and makes it wrong if that has an error.
void add_access_reports(std::span<Result> results, std::span<const Setup> setups,
                        const Protocol& protocol, const DeviceChoice& device, Worker& worker);

// Whether a wrong result may come from the emulation, whose lanes do not move in step as AMD's do.
bool may_rely_on_lockstep(const Result& result, const Setup& setup);

}  // namespace gemmlab
