// Runs a sweep, or a shard of one, leaving out what an earlier run has finished.
#pragma once

#include <optional>

#include "results/output.hpp"
#include "run/shard.hpp"
#include "run/sweep.hpp"

namespace runner {

void run_sweep(gemmlab::Sweep& sweep, const gemmlab::Protocol& protocol,
               const std::vector<gemmlab::Group>& whole, const std::optional<gemmlab::Shard>& shard,
               gemmlab::Output& output);

}  // namespace runner
