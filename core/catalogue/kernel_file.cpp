#include "catalogue/kernel_file.hpp"

#include <spdlog/fmt/fmt.h>

#include "backends/traits.hpp"
#include "compile/tokens.hpp"
#include "support/errors.hpp"
#include "support/tags.hpp"
#include "worker/messages.hpp"

namespace gemmlab {
namespace {

bool has_gpu_code(const std::string& source, const Words& words) {
  const auto is_runtime = [](const std::string& header) {
    return header.starts_with("hip/") || header.starts_with("cuda") || header.ends_with(".cuh") ||
           header.ends_with(".cu") || header.ends_with(".hip");
  };
  return words.contains("__global__") || words.contains("hipLaunchKernelGGL") ||
         contains(spelling(TokenList(source, "").all()), "<<<") ||
         std::ranges::any_of(includes_in(source), is_runtime);
}

KernelFile::Kind kind_of(const KernelFile& file) {
  if (is_python_file(file.path)) return KernelFile::Kind::kPythonFunctions;
  const Words words = words_in(file.source);
  if (words.contains("gemmlab") && words.contains("Variant")) return KernelFile::Kind::kVariants;
  const bool is_host_source =
      contains(Strings{".c", ".cc", ".cpp", ".cxx"}, lowercase(file.path.extension().string()));
  return is_host_source && !has_gpu_code(file.source, words) ? KernelFile::Kind::kHostFunctions
                                                             : KernelFile::Kind::kGpuFunctions;
}

// The last colon that is not half of a `::`.
std::size_t colon_before_name(const std::string& argument) {
  std::size_t colon = argument.rfind(':');
  while (colon != std::string::npos && colon > 1 && argument[colon - 1] == ':')
    colon = argument.rfind(':', colon - 2);
  return colon;
}

// Variant files that an earlier release had in variants/gemm are now in its folders.
std::string where_it_is_now(const std::string& typed) {
  const fs::path path = fs::absolute(typed).lexically_normal();
  std::error_code unreadable;
  if (fs::exists(typed, unreadable) || !path.parent_path().string().ends_with("/variants/gemm"))
    return typed;
  for (const fs::path& folder : fs::directory_iterator(path.parent_path(), unreadable)) {
    if (fs::exists(folder / path.filename(), unreadable))
      return fs::path(typed).parent_path() / folder.filename() / path.filename();
  }
  return typed;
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

bool KernelFile::selects(const std::string& name) const {
  return only.empty() || name == only + instance ||
         matches_glob(name, only.substr(only.rfind(':') + 1));
}

const BackendTraits* KernelFile::native_backend() const {
  const auto found = std::ranges::find_if(all_backends(), [&](const BackendTraits& backend) {
    return contains(backend.extensions, lowercase(path.extension().string()));
  });
  return found == all_backends().end() ? nullptr : &*found;
}

KernelFile open_kernel_file(const KernelSpec& spec, const Installation& installation) {
  KernelFile file{.typed = spec.file, .spec = spec};
  std::error_code unreadable;
  const std::size_t colon = colon_before_name(spec.file);
  if (colon != std::string::npos && !fs::exists(spec.file, unreadable)) {
    const std::string name = trimmed(spec.file.substr(colon + 1));
    file.typed = spec.file.substr(0, colon);
    file.only = trimmed(name.substr(0, name.find('<')));
    file.instance = name.substr(std::min(name.find('<'), name.size()));
  }
  const std::string selector = spec.file.substr(file.typed.size());
  file.typed = where_it_is_now(file.typed);
  file.spec.file = file.typed + selector;
  for (const std::string& folder : spec.flags.includes) {
    if (!fs::is_directory(folder, unreadable))
      throw InputError("{}: the include folder {} does not exist", file.typed, shown(folder));
  }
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
