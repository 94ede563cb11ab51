// Variant files: a user's, or the shipped ones, which are compiled again only for a new value of a
// compile-time parameter.
#include <algorithm>

#include "catalogue/sources.hpp"

#include "support/errors.hpp"

namespace gemmlab {
namespace {

bool is_built(const Kernel& kernel, const ParamValues& given) {
  const ParamValues values = kernel.with_defaults(given);
  return !values.contains(kShapeValues[0]) &&
         std::ranges::all_of(kernel.params, [&](const Param& param) {
           return param.built.empty() ||
                  std::ranges::find(param.built, values.at(param.name)) != param.built.end();
         });
}

// The preamble holds only the values that the compiled code can depend on, so that run-time
// parameters cause no extra builds.
std::string preamble_for(const Kernel& kernel, const ParamValues& given, const Words& words) {
  const ParamValues values = kernel.with_defaults(given);
  ParamValues read_as_macros;
  std::string chosen = ";";
  for (const Param& param : kernel.params) {
    if (words.contains(macro_name(param.name))) read_as_macros[param.name] = values.at(param.name);
    if (!param.built.empty()) chosen += fmt::format("{}={};", param.name, values.at(param.name));
  }
  for (const char* side : kShapeValues) {
    if (values.contains(side)) chosen += fmt::format("{}={};", side, values.at(side));
  }
  return parameter_macros(read_as_macros) +
         (is_built(kernel, values)
              ? ""
              : fmt::format("#define GEMMLAB_CHOSEN_VALUES_ \"{}\"\n", chosen));
}

// gemmlab's headers go before the user's macros, which may have names such as N and T.
std::string early_includes(const KernelFile& file) {
  std::string lines;
  for (const std::string& header : includes_in(file.source)) {
    if (header.starts_with("gemmlab/") && !file.spec.flags.defines.empty())
      lines += "#include <" + header + ">\n";
  }
  return lines;
}

// Returns what a file that failed to build uses that this backend lacks. If there is no such thing,
// the error is the file's own, and this throws with the compiler's log.
std::string foreign_or_throw(const KernelFile& file, const BuiltModule& failure,
                             const Loading& loading) {
  std::string absence =
      absence_for_any(declarations_in(TokenList(file.source, file.path).all()), loading);
  if (!absence.empty()) return absence;
  if (!contains(file.backends, loading.backend().name))
    return fmt::format("it is written for {}, and the {} backend cannot build it: {}",
                       listed(file.backends), loading.backend().name, first_error(failure.log));
  throw_compiler_error(file, failure.log, loading.backend());
}

}  // namespace

std::vector<Kernel> load_shipped(const Loading& loading) {
  std::vector<Kernel> kernels = loading.worker.probe(loading.backend()).kernels;
  for (Kernel& kernel : kernels) {
    kernel.build = [kernel, &compiler = loading.compiler](const ParamValues& values,
                                                          const BuildTarget& target) {
      if (is_built(kernel, values) && target.is_usual()) return kernel.module;
      const fs::path file = compiler.installation().shipped("variants/" + kernel.file);
      return compiler.build({preamble_for(kernel, values, {}), read_text_file(file), file, target});
    };
  }
  return kernels;
}

std::vector<Kernel> load_variant_file(const KernelFile& file, const Loading& loading) {
  Compiler& compiler = loading.compiler;
  const Words words = words_in(file.source);
  const ParamValues first_values = macros_read(words, first_values_of(loading.wishes.params));
  const BuiltModule built = compiler.build({parameter_macros(first_values) + early_includes(file),
                                            file.source,
                                            file.path,
                                            {},
                                            file.spec.flags});
  if (built.path.empty())
    return {absent_kernel(file, loading, foreign_or_throw(file, built, loading))};

  std::vector<Kernel> kernels;
  Strings names;
  for (Kernel& kernel : loading.kernels_in(built)) {
    add_once(names, kernel.name);
    if (!file.selects(kernel.name)) continue;
    for (const auto& [name, value] : first_values) {
      if (std::ranges::find(kernel.params, name, &Param::name) == kernel.params.end())
        kernel.params.push_back({name, value});
    }
    kernel.build = [=, &compiler](const ParamValues& values, const BuildTarget& target) {
      return compiler.build({preamble_for(kernel, values, words) + early_includes(file),
                             file.source, file.path, target, file.spec.flags});
    };
    kernels.push_back(std::move(kernel));
  }
  if (names.empty())
    throw InputError("{} registers no variant; it needs a static gemmlab::Variant object",
                     file.typed);
  if (kernels.empty())
    throw InputError("{} has no variant {}{}", file.typed, shown(file.only),
                     suggestion(file.only, names));
  return kernels;
}

}  // namespace gemmlab
