#pragma once

#include "report/rates.hpp"

namespace gemmlab {

// HTML: a table of speeds for each kernel whose parameters vary, among records of one panel.
std::string heat_maps(const Records& panel);

}  // namespace gemmlab
