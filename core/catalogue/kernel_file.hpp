// A file that --kernel names, and what kind of code it holds.
#pragma once

#include "backends/traits.hpp"
#include "model/kernel_spec.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

namespace gemmlab {

inline constexpr std::size_t kMostSourceBytes = std::size_t{16} << 20;

struct KernelFile {
  enum class Kind : std::uint8_t { kVariants, kGpuFunctions, kHostFunctions, kPythonFunctions };

  std::string typed;  // the path as it was given
  fs::path path = {};
  std::string source = {};
  // From FILE:NAME<ARGUMENTS>. The name may be a glob, and may have namespaces before it.
  std::string only = {}, instance = {};
  Kind kind = Kind::kVariants;
  Strings backends = {};                          // those that it is written for
  const BackendTraits* native_backend = nullptr;  // whose language it is in, if that shows
  KernelSpec spec = {};
  std::string fault = {};  // why it has no text

  [[nodiscard]] bool names_one() const { return !only.empty() && !is_glob(only); }
  // Whether FILE:NAME selects this kernel. Namespaces in NAME are ignored, because the kernel's own
  // are not known.
  [[nodiscard]] bool selects(const std::string& name) const;
  [[nodiscard]] bool is_header() const;
};

KernelFile open_kernel_file(const KernelSpec& spec, const Installation& installation);

}  // namespace gemmlab
