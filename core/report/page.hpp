#pragma once

#include "results/stored.hpp"

namespace gemmlab {

// One file that works offline.
std::string report_page(const std::vector<StoredRecord>& records);

}  // namespace gemmlab
