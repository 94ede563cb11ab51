// `--kernel FILE[:NAME]`: a variant file, or plain kernels as people already have them.
#pragma once

#include "compile/variant_file.hpp"

namespace gemmlab {

// Throws InputError for a file that does not compile, or that has no kernel to run.
std::vector<Kernel> load_user_kernels(const std::string& argument, const Config& config,
                                      Compiler& compiler, Worker& worker);

}  // namespace gemmlab
