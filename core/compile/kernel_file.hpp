// A file that --kernel names, and what kind of code it holds.
#pragma once

#include "plan/kernel.hpp"

namespace gemmlab {

struct KernelFile {
  enum class Kind : std::uint8_t { kVariants, kGpuFunctions, kHostFunctions };

  std::string typed;  // the path as it was given
  fs::path path;
  std::string source;
  std::string only;  // the NAME of FILE:NAME
  Kind kind = Kind::kVariants;
  Strings backends = {};  // those that it is written for
};

KernelFile open_kernel_file(const std::string& argument);

// Stands for a file that cannot run here, so that it is listed as skipped.
Kernel absent_kernel(const KernelFile& file, const Config& config, std::string reason);

// `#define GEMMLAB_TILE 32`, and so on.
std::string macro_name(const std::string& parameter);
std::string parameter_macros(const ParamValues& params);
// The config's parameters whose macros are among `words`, each with its first value.
ParamValues macros_read(const std::set<std::string>& words, const Config& config);

}  // namespace gemmlab
