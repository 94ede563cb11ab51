// Variant files that are compiled on demand: a user's, or a shipped one with a new parameter value.
#pragma once

#include "plan/kernel.hpp"
#include "worker/worker.hpp"

namespace gemmlab {

struct KernelFile {
  std::string typed;  // the path as it was given
  fs::path path;
  std::string source;
  std::string only;  // the NAME of FILE:NAME
};

// Stands for a file that cannot run here, so that it is listed as skipped.
Kernel absent_kernel(const KernelFile& file, const Config& config, std::string reason);

// `#define GEMMLAB_TILE 32`, and so on.
std::string parameter_macros(const ParamValues& params);

// Lets a shipped variant take values of its compile-time parameters that the build lacks.
Kernel shipped_kernel(const Offer& offer, Compiler& compiler);

std::vector<Kernel> load_variant_file(const KernelFile& file, const Config& config,
                                      Compiler& compiler, Worker& worker);

}  // namespace gemmlab
