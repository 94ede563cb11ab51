#include "compile/kernel_file.hpp"

#include <spdlog/fmt/fmt.h>

#include "compile/source_scan.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

constexpr std::size_t kMostSourceBytes = std::size_t{16} << 20;

// The value of `key=` on the file's "// gemmlab:" line, as CMake reads it.
std::string tag(const std::string& source, const std::string& key) {
  for (const std::string& line : split(source, '\n')) {
    if (!line.starts_with("// gemmlab:")) continue;
    for (const std::string& word : split(line, ' ')) {
      if (word.starts_with(key + "=")) return word.substr(key.size() + 1);
    }
  }
  return {};
}

KernelFile::Kind kind_of(const KernelFile& file) {
  const std::set<std::string> words = identifiers_in(code_only(file.source));
  if (words.contains("gemmlab") && words.contains("Variant")) return KernelFile::Kind::kVariants;
  const bool is_host_source =
      contains(Strings{".c", ".cc", ".cpp", ".cxx"}, lowercase(file.path.extension().string()));
  return is_host_source && !words.contains("__global__") ? KernelFile::Kind::kHostFunctions
                                                         : KernelFile::Kind::kGpuFunctions;
}

Strings backends_of(const KernelFile& file) {
  const auto includes = [&](const char* header) {
    return contains(file.source, fmt::format("<gemmlab/{}.hpp>", header));
  };
  if (file.kind == KernelFile::Kind::kHostFunctions) return {"cpu"};
  if (const std::string tagged = tag(file.source, "backends"); !tagged.empty())
    return split(tagged, ',');
  if (includes("opencl")) return {"opencl"};
  if (includes("host") || includes("snitch")) return {"cpu"};
  return {"hip", "cuda", "cpu"};
}

}  // namespace

KernelFile open_kernel_file(const std::string& argument) {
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
    throw InputError(
        "{}: OpenCL C needs a variant file around it, for its launch; start from {}", file.typed,
        fs::weakly_canonical(install_prefix() /
                             "share/gemmlab/variants/transpose/opencl/transpose_fast.cpp")
            .string());
  }
  file.source = read_text_file(file.typed, kMostSourceBytes);
  file.path =
      fs::canonical(fs::absolute(file.typed).parent_path()) / fs::path(file.typed).filename();
  file.kind = kind_of(file);
  file.backends = backends_of(file);
  return file;
}

Kernel absent_kernel(const KernelFile& file, const Config& config, std::string reason) {
  Offer offer;
  offer.name = !file.only.empty()                  ? file.only
               : !tag(file.source, "name").empty() ? tag(file.source, "name")
                                                   : file.path.stem().string();
  offer.problem = config.problem;
  offer.absence = std::move(reason);
  return {offer, file.typed};
}

std::string macro_name(const std::string& parameter) { return "GEMMLAB_" + uppercase(parameter); }

std::string parameter_macros(const ParamValues& params) {
  std::string macros;
  for (const auto& [name, value] : params)
    macros += fmt::format("#define {} {}\n", macro_name(name), value);
  return macros;
}

ParamValues macros_read(const std::set<std::string>& words, const Config& config) {
  ParamValues first_values;
  for (const auto& [name, sweep] : config.params) {
    if (words.contains(macro_name(name))) first_values[name] = sweep.values.front();
  }
  return first_values;
}

}  // namespace gemmlab
