#pragma once

#include "results/stored.hpp"

namespace gemmlab {

// One file that works offline. With no title, it is named after the device.
std::string report_page(const std::vector<StoredRecord>& records, const std::string& title);
// As an SVG file. Throws InputError if there is none.
std::string first_speed_chart(const std::vector<StoredRecord>& records);

}  // namespace gemmlab
