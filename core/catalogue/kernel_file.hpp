// A file that --kernel names, and what kind of code it holds.
#pragma once

#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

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

KernelFile open_kernel_file(const std::string& argument, const Installation& installation);

}  // namespace gemmlab
