#pragma once

#include "results/stored.hpp"

namespace gemmlab {

// One file that works offline.
std::string report_page(const std::vector<StoredRecord>& records);
// As an SVG file. Throws InputError if there is none.
std::string first_speed_chart(const std::vector<StoredRecord>& records);

}  // namespace gemmlab
