// `--kernel FILE[:NAME]`: variant files, plain __global__ functions and plain host functions.
#pragma once

#include "compile/variant_file.hpp"

namespace gemmlab {

// These throw InputError for a file that does not compile, or that has nothing to run.
std::vector<Kernel> load_gpu_functions(const KernelFile& file, const Config& config,
                                       Compiler& compiler, Worker& worker);
std::vector<Kernel> load_host_functions(const KernelFile& file, const Config& config,
                                        Compiler& compiler, Worker& worker);

inline std::vector<Kernel> load_user_kernels(const KernelFile& file, const Config& config,
                                             Compiler& compiler, Worker& worker) {
  if (!contains(file.backends, compiler.backend())) {
    return {absent_kernel(file, config,
                          "it is written for " + listed(file.backends) + ", and this is the " +
                              compiler.backend() + " backend")};
  }
  const auto load = file.kind == KernelFile::Kind::kVariants       ? load_variant_file
                    : file.kind == KernelFile::Kind::kGpuFunctions ? load_gpu_functions
                                                                   : load_host_functions;
  return load(file, config, compiler, worker);
}

}  // namespace gemmlab
