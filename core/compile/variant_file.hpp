// Variant files that are compiled on demand: a user's, or a shipped one with a new parameter value.
#pragma once

#include "compile/kernel_file.hpp"
#include "worker/worker.hpp"

namespace gemmlab {

// Lets a shipped variant take values of its compile-time parameters that the build lacks.
Kernel shipped_kernel(const Offer& offer, Compiler& compiler);

std::vector<Kernel> load_variant_file(const KernelFile& file, const Config& config,
                                      Compiler& compiler, Worker& worker);

}  // namespace gemmlab
