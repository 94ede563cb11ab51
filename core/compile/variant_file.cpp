#include "compile/variant_file.hpp"

#include <algorithm>

#include "compile/rewrite.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

bool is_built(const Offer& offer, const ParamValues& values) {
  return !values.contains(kShapeValues[0]) &&
         std::ranges::all_of(offer.params, [&](const Param& param) {
           return param.built.empty() ||
                  std::ranges::find(param.built, values.at(param.name)) != param.built.end();
         });
}

// Only what the code can depend on, so that run-time parameters do not cause a build each.
std::string preamble_for(const Offer& offer, const ParamValues& values,
                         const std::set<std::string>& words) {
  ParamValues read_as_macros;
  std::string chosen = ";";
  for (const Param& param : offer.params) {
    if (words.contains(macro_name(param.name))) read_as_macros[param.name] = values.at(param.name);
    if (!param.built.empty()) chosen += fmt::format("{}={};", param.name, values.at(param.name));
  }
  for (const char* side : kShapeValues) {
    if (values.contains(side)) chosen += fmt::format("{}={};", side, values.at(side));
  }
  return parameter_macros(read_as_macros) +
         (is_built(offer, values) ? ""
                                  : fmt::format("#define GEMMLAB_CHOSEN_VALUES_ \"{}\"\n", chosen));
}

}  // namespace

Kernel shipped_kernel(const Offer& offer, Compiler& compiler) {
  return {offer, "", false,
          [offer, &compiler](const ParamValues& values, const std::string& device_arch) {
            if (is_built(offer, values) && device_arch.empty())
              return BuiltModule{offer.module, offer.code_hash, ""};
            const fs::path file = fs::weakly_canonical(install_prefix() / "share" / "gemmlab" /
                                                       "variants" / offer.source);
            return compiler.build(
                {preamble_for(offer, values, {}), read_text_file(file), file, device_arch});
          }};
}

std::vector<Kernel> load_variant_file(const KernelFile& file, const Config& config,
                                      Compiler& compiler, Worker& worker) {
  const std::set<std::string> words = identifiers_in(code_only(file.source));
  const ParamValues first_values = macros_read(words, config);
  const BuiltModule built =
      compiler.build({parameter_macros(first_values), file.source, file.path});
  if (built.path.empty()) {
    const std::string foreign = foreign_construct(file.source, compiler.backend());
    if (foreign.empty())
      throw InputError("{} does not compile for {}:\n{}", file.typed, compiler.backend(),
                       trimmed(built.log));
    return {absent_kernel(
        file, config,
        fmt::format("the {} backend cannot build it, as it uses {}", compiler.backend(), foreign))};
  }

  std::vector<Kernel> kernels;
  Strings names;
  for (Offer offer : worker.offers_in(compiler.backend(), built.path)) {
    add_once(names, offer.name);
    if (!file.only.empty() && offer.name != file.only) continue;
    for (const auto& [name, value] : first_values) {
      if (std::ranges::find(offer.params, name, &Param::name) == offer.params.end())
        offer.params.push_back({name, value});
    }
    offer.code_hash = built.code_hash;
    kernels.push_back({offer, file.typed, false,
                       [=, &compiler](const ParamValues& values, const std::string& device_arch) {
                         return compiler.build({preamble_for(offer, values, words), file.source,
                                                file.path, device_arch});
                       }});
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
