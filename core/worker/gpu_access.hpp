// What can keep a process from a GPU whose driver is loaded.
#pragma once

#include "backends/traits.hpp"

namespace gemmlab {

// For a backend that finds no device: the cause and its remedy, or nothing if none is seen.
std::string obstacle_to(const BackendTraits& backend);

}  // namespace gemmlab
