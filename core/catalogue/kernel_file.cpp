#include "catalogue/kernel_file.hpp"

#include <spdlog/fmt/fmt.h>

#include "backends/traits.hpp"
#include "compile/cache.hpp"
#include "compile/tokens.hpp"
#include "support/errors.hpp"
#include "support/tags.hpp"

namespace gemmlab {
namespace {

// What a file and the headers beside it say, in every branch of each #if.
struct FileText {
  explicit FileText(const KernelFile& file) {
    HeaderSearch search{file.source, {file.path.parent_path()}};
    std::ranges::copy(file.spec.flags.absolute().includes, std::back_inserter(search.folders));
    Strings texts = search.included();
    texts.push_back(file.source);
    for (const std::string& text : texts) {
      words.merge(words_in(text));
      for (const std::string& header : includes_in(text)) headers.insert(header);
      has_launch = has_launch || contains(spelling(TokenList(text, "").all()), "<<<");
    }
  }

  [[nodiscard]] bool tells_of(const BackendTraits& backend, bool by_words) const {
    return has_match(headers, backend.telling_headers) ||
           (by_words && has_match(words, backend.telling_words));
  }
  [[nodiscard]] bool has_gpu_code() const {
    return has_launch || has_match(words, {"__global__", "hipLaunchKernelGGL"}) ||
           has_match(headers, {"*.cuh", "*.cu", "*.hip"}) ||
           std::ranges::any_of(all_backends(),
                               [&](const BackendTraits& one) { return tells_of(one, false); });
  }

  Words words, headers;
  bool has_launch = false;
};

std::string extension_of(const KernelFile& file) {
  return lowercase(file.path.extension().string());
}

KernelFile::Kind kind_of(const KernelFile& file, const FileText& text) {
  const Words words = words_in(file.source);
  if (words.contains("gemmlab") && words.contains("Variant")) return KernelFile::Kind::kVariants;
  const bool is_host_source =
      file.is_header() || contains(Strings{".c", ".cc", ".cpp", ".cxx"}, extension_of(file));
  return is_host_source && !text.has_gpu_code() ? KernelFile::Kind::kHostFunctions
                                                : KernelFile::Kind::kGpuFunctions;
}

// HIP is often kept in .cu files, and either language in .cpp files. So the text decides where it
// speaks of one maker alone, and otherwise the extension does.
const BackendTraits* native_backend_of(const KernelFile& file, const FileText& text) {
  std::vector<const BackendTraits*> told = native_gpu_backends();
  std::erase_if(told, [&](const BackendTraits* backend) { return !text.tells_of(*backend, true); });
  if (told.size() == 1 && extension_of(file) != ".hip") return told.front();
  const auto named = std::ranges::find_if(all_backends(), [&](const BackendTraits& backend) {
    return contains(backend.extensions, extension_of(file));
  });
  return named == all_backends().end() ? nullptr : &*named;
}

// The last colon that is not half of a `::`.
std::size_t colon_before_name(const std::string& argument) {
  std::size_t colon = argument.rfind(':');
  while (colon != std::string::npos && colon > 1 && argument[colon - 1] == ':')
    colon = argument.rfind(':', colon - 2);
  return colon;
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

bool KernelFile::is_header() const {
  return contains(Strings{".h", ".hh", ".hpp"}, extension_of(*this));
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
  for (const std::string& folder : spec.flags.includes) {
    if (!fs::is_directory(folder, unreadable))
      throw InputError("{}: the include folder {} does not exist", file.typed, shown(folder));
  }
  if (file.typed.ends_with(".cl")) {
    throw InputError("{}: OpenCL C needs a variant file around it, for its launch; start from {}",
                     file.typed,
                     installation.shipped("variants/transpose/opencl/transpose_fast.cpp").string());
  }
  try {
    file.source = read_text_file(file.typed, kMostSourceBytes);
  } catch (const InputError& error) {
    if (!fs::is_regular_file(file.typed, unreadable)) throw;
    file.fault = error.what();
  }
  file.path =
      fs::canonical(fs::absolute(file.typed).parent_path()) / fs::path(file.typed).filename();
  if (extension_of(file) == ".py") {
    file.kind = KernelFile::Kind::kPythonFunctions;
  } else {
    const FileText text(file);
    file.kind = kind_of(file, text);
    file.native_backend = native_backend_of(file, text);
  }
  file.backends = backends_of(file);
  return file;
}

}  // namespace gemmlab
