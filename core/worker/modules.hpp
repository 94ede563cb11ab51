// Loads modules, and says which kernels they hold. Only a worker calls these.
#pragma once

#include "model/kernel.hpp"

namespace gemmlab {

// Throws for a file that is not a module of this release's interface.
const Module& load_module(const std::string& path);
// The list also has a kernel for each shipped file that the module lacks, with the reason.
std::vector<Kernel> kernels_in(const std::string& path);

}  // namespace gemmlab
