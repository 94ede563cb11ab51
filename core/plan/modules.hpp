// Gives each case the module that runs it.
#pragma once

#include <span>

#include "model/case.hpp"

namespace gemmlab {

// Compiles, in parallel, the modules that the setups lack.
void build_modules(std::vector<Setup>& setups);

// The setup's parameters, and the task's shape if the kernel must be compiled for it.
ParamValues values_to_build(const Setup& setup, const Task& task);
// Gives such kernels the module for their group's shape, compiling in parallel.
void build_for_shapes(std::span<Group> groups);

}  // namespace gemmlab
