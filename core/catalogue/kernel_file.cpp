#include "catalogue/kernel_file.hpp"

#include <spdlog/fmt/fmt.h>

#include "backends/traits.hpp"
#include "compile/source_scan.hpp"
#include "support/errors.hpp"
#include "support/tags.hpp"

namespace gemmlab {
namespace {

constexpr std::size_t kMostSourceBytes = std::size_t{16} << 20;

KernelFile::Kind kind_of(const KernelFile& file) {
  const std::set<std::string> words = identifiers_in(code_only(file.source));
  if (words.contains("gemmlab") && words.contains("Variant")) return KernelFile::Kind::kVariants;
  const bool is_host_source =
      contains(Strings{".c", ".cc", ".cpp", ".cxx"}, lowercase(file.path.extension().string()));
  return is_host_source && !words.contains("__global__") ? KernelFile::Kind::kHostFunctions
                                                         : KernelFile::Kind::kGpuFunctions;
}

Strings backends_of(const KernelFile& file) {
  if (file.kind == KernelFile::Kind::kHostFunctions) return {host_backend().name};
  if (const std::string tagged = tag_value(read_tags(file.source), "backends"); !tagged.empty())
    return split(tagged, ',');
  Strings portable;
  for (const BackendTraits& backend : all_backends()) {
    for (const std::string& header : backend.own_headers) {
      if (contains(file.source, "<gemmlab/" + header + ">")) return {backend.name};
    }
    if (backend.takes_hip_source) portable.push_back(backend.name);
  }
  return portable;
}

}  // namespace

KernelFile open_kernel_file(const std::string& argument, const Installation& installation) {
  KernelFile file{argument, {}, {}, {}};
  std::error_code unreadable;
  std::size_t colon = argument.rfind(':');
  // A namespace in NAME is dropped, since kernels go by their own names.
  const std::string name = argument.substr(colon + 1);
  while (colon != kNone && colon > 1 && argument[colon - 1] == ':')
    colon = argument.rfind(':', colon - 2);
  if (colon != kNone && !fs::exists(argument, unreadable))
    file = {argument.substr(0, colon), {}, {}, name};
  if (file.typed.ends_with(".cl")) {
    throw InputError("{}: OpenCL C needs a variant file around it, for its launch; start from {}",
                     file.typed,
                     installation.shipped("variants/transpose/opencl/transpose_fast.cpp").string());
  }
  file.source = read_text_file(file.typed, kMostSourceBytes);
  file.path =
      fs::canonical(fs::absolute(file.typed).parent_path()) / fs::path(file.typed).filename();
  file.kind = kind_of(file);
  file.backends = backends_of(file);
  return file;
}

}  // namespace gemmlab
