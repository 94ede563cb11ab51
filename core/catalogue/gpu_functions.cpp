// A user's plain __global__ functions.
#include <spdlog/spdlog.h>

#include <algorithm>

#include "catalogue/sources.hpp"
#include "compile/rewrite.hpp"
#include "support/errors.hpp"
#include "support/tags.hpp"
#include "support/values.hpp"

namespace gemmlab {
namespace {

constexpr int kDefaultBlock = 16;

std::string signature_help(const Loading& loading) {
  return fmt::format(
      "A plain kernel takes one of these, with double, float or int elements:\n"
      "    (A, B, C, n)\n    (A, B, C, m, n, k)\n    (m, n, k, alpha, A, B, beta, C)\n"
      "For anything else, start from the variant template {}",
      loading.compiler.installation().shipped("examples/variant_template.hip").string());
}

// From "// gemmlab: block=32 tile=64" above a kernel.
ParamValues annotation(const KernelFile& file, const Function& kernel) {
  ParamValues values;
  const std::string where = fmt::format("{}:{}", file.typed, kernel.line);
  for (const Tag& tag : read_tags(kernel.comment)) {
    if (tag.value.empty())
      throw InputError("{}: a gemmlab comment holds name=value pairs, not {}", where,
                       shown(tag.name));
    const std::string name = parse_param_name({tag.name, where});
    values[name] = static_cast<int>(
        parse_integer({tag.value, where}, name, is_geometry(name) ? 1 : 0, INT32_MAX));
  }
  return values;
}

// The plain kernels of one file.
class PlainFile {
 public:
  PlainFile(KernelFile file, Compiler& compiler)
      : file_(std::move(file)), compiler_(compiler), functions_(scan_functions(file_.source)) {
    const std::string code = code_only(file_.source);
    has_own_headers_ = contains(replaced(code, " ", ""), "#include\"");
    reads_macros_ = has_own_headers_ || contains(code, "GEMMLAB_");
    mentioned_ = identifiers_in(code);
  }

  [[nodiscard]] const KernelFile& file() const { return file_; }
  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  // A header may read a macro that the file does not, so then a flag is taken at its word.
  [[nodiscard]] bool takes(const std::string& parameter, bool from_flag) const {
    return parameter == "shared" || mentioned_.contains(macro_name(parameter)) ||
           (from_flag && has_own_headers_);
  }

  // A template runs only as the instance that FILE:NAME<...> spells out.
  [[nodiscard]] std::string variant_name(const Function& kernel) const {
    if (!kernel.is_template) return kernel.name;
    return file_.only.starts_with(kernel.name + "<") ? file_.only : "";
  }

  [[nodiscard]] std::string alone(const Function& kernel) const {
    return isolate(file_.source, functions_, kernel);
  }

  // The whole file if that builds, and otherwise this kernel with only what it needs.
  [[nodiscard]] BuiltModule build(const Function& kernel, const ParamValues& values,
                                  const std::string& device_arch) const {
    const std::string preamble = (reads_macros_ ? parameter_macros(values) : "") +
                                 "#include <cuda_runtime.h>\n#include <gemmlab/plain.hpp>\n";
    const bool shared_is_given = values.contains("shared");
    const BuiltModule whole =
        compiler_.build({preamble, with_registrations(file_.source, nullptr, shared_is_given),
                         file_.path, device_arch});
    return !whole.path.empty()
               ? whole
               : compiler_.build({preamble,
                                  with_registrations(alone(kernel), &kernel, shared_is_given),
                                  file_.path});
  }

 private:
  // Each goes right after its kernel's closing brace, and so shares its namespace and its #if.
  [[nodiscard]] std::string with_registrations(std::string source, const Function* only,
                                               bool shared_is_given) const {
    for (std::size_t left = functions_.size(); left > 0; --left) {
      const Function* kernel = &functions_[left - 1];
      const std::string name = variant_name(*kernel);
      if (!kernel->is_kernel || name.empty() || (only != nullptr && only->begin != kernel->begin))
        continue;
      const std::set<std::string> words = identifiers_in(code_only(alone(*kernel)));
      const bool dynamic = (words.contains("extern") && words.contains("__shared__")) ||
                           words.contains("HIP_DYNAMIC_SHARED");
      const std::string pointer = kernel->is_template ? name
                                                      : fmt::format("static_cast<void (*)({})>({})",
                                                                    kernel->parameters, name);
      source.insert(kernel->end, fmt::format(" [[maybe_unused]] static const bool gemmlab_added_{} "
                                             "= ::gemmlab::plain::add({}, {}, {}, {});",
                                             kernel->begin, string_literal(name), pointer,
                                             dynamic ? 2 : 0, shared_is_given));
    }
    return source;
  }

  KernelFile file_;
  Compiler& compiler_;
  std::vector<Function> functions_;
  std::set<std::string> mentioned_;
  bool has_own_headers_ = false, reads_macros_ = false;
};

Kernel declare(const std::shared_ptr<const PlainFile>& plain, const Function& function,
               const ParamSweeps& sweeps) {
  ParamValues defaults = annotation(plain->file(), function);
  defaults.try_emplace("block", kDefaultBlock);
  defaults.try_emplace("tile", 0);  // follows block
  for (const auto& [name, sweep] : sweeps) {
    if (plain->takes(name, sweep.from_flag)) defaults.try_emplace(name, sweep.values.front());
  }
  Kernel kernel{.name = plain->variant_name(function), .execution = Execution::kGuessedLaunch};
  kernel.build = [plain, function](const ParamValues& values, const std::string& device_arch) {
    return plain->build(function, values, device_arch);
  };
  for (const auto& [name, value] : defaults) kernel.params.push_back({name, value});
  return kernel;
}

BuiltModule first_that_builds(const Kernel& kernel, const ParamSweeps& sweeps) {
  constexpr std::size_t kMostAttempts = 8;
  const std::vector<ParamValues> all = combinations(kernel, sweeps);
  BuiltModule first = kernel.build(all.front(), "");
  for (std::size_t i = 1; first.path.empty() && i < std::min(all.size(), kMostAttempts); ++i) {
    if (BuiltModule other = kernel.build(all[i], ""); !other.path.empty()) return other;
  }
  return first;
}

}  // namespace

std::vector<Kernel> load_gpu_functions(const KernelFile& file, const Loading& loading) {
  const auto plain = std::make_shared<const PlainFile>(file, loading.compiler);
  std::vector<Kernel> kernels;
  Strings names;
  Strings refusals;
  for (const Function& function : plain->functions()) {
    if (!function.is_kernel) continue;
    names.push_back(function.name);
    if (!file.only.empty() && file.only != function.name &&
        file.only != plain->variant_name(function))
      continue;
    if (plain->variant_name(function).empty()) {
      refusals.push_back(
          fmt::format("{0}:{1}: {2} is a template; name an instance, as in --kernel '{0}:{2}<16>'",
                      file.typed, function.line, function.name));
      continue;
    }
    Kernel kernel = declare(plain, function, loading.params);
    const BuiltModule built = first_that_builds(kernel, loading.params);
    if (built.path.empty()) {
      kernel.absence = foreign_or_throw(file, plain->alone(function), built, loading);
      kernels.push_back(kernel);
      continue;
    }
    for (const Kernel& found : loading.kernels_in(built)) {
      const bool listed = std::ranges::any_of(kernels, [&](const Kernel& other) {
        return other.name == found.name && other.dtype == found.dtype;
      });
      if (found.name != kernel.name || listed) continue;
      if (!found.absence.empty()) {
        refusals.push_back(fmt::format("{}:{}: {}({}) has no known signature", file.typed,
                                       function.line, function.name, function.parameters));
        continue;
      }
      kernel.dtype = found.dtype;
      kernel.limits = found.limits;
      kernel.module = built;
      kernels.push_back(kernel);
    }
  }
  if (!kernels.empty()) {
    if (!refusals.empty())
      spdlog::warn("left out:\n{}\n{}", joined(refusals, "\n"), signature_help(loading));
    return kernels;
  }
  if (!refusals.empty())
    throw InputError("{}\n{}", joined(refusals, "\n"), signature_help(loading));
  if (!file.only.empty() && !names.empty())
    throw InputError("{} has no kernel {}{}", file.typed, shown(file.only),
                     suggestion(file.only, names));
  throw InputError("{} defines no __global__ function. {}", file.typed, signature_help(loading));
}

}  // namespace gemmlab
