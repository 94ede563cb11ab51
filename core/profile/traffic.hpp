// The cpu backend's counts of memory requests, as a trace and as the cells of a view.
#pragma once

#include "profile/trace.hpp"
#include "support/json.hpp"

namespace gemmlab {

Trace trace_of(const AccessReport& report, std::string label);

inline const Strings kTrafficHeadings{"global requests", "sectors", "shared requests", "cycles"};
Strings traffic_cells(const Traffic& traffic);
Json traffic_json(const Traffic& traffic);
// Describes the accesses that cost more than they need to, and what to do about them.
Strings advice_on(const Traffic& traffic);

inline constexpr const char* kCountsAreNotTimes =
    "These are counts of the source's accesses, not times. A GPU's compiler may merge some of "
    "them.";

}  // namespace gemmlab
