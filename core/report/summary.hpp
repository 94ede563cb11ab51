// The top of the page, as HTML.
#pragma once

#include "report/rates.hpp"

namespace gemmlab {

// The dates and the software of each device's runs.
std::string setup_table(const Records& all);
// A few lines on what was wrong and what won.
std::string summary_of(const Records& all);

}  // namespace gemmlab
