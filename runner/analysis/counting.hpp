// `runner profile --device cpu`: the memory requests of each source line, counted with no GPU.
#pragma once

#include "analysis/hotspot_options.hpp"
#include "cases/job.hpp"

namespace runner {

// Returns the exit status.
int count_requests(Job& job, const HotspotOptions& views);

}  // namespace runner
