#include "catalogue/parameters.hpp"

#include "support/errors.hpp"
#include "support/multiply.hpp"
#include "support/values.hpp"

namespace gemmlab {

std::vector<ParamValues> combinations(const Kernel& kernel, const ParamSweeps& sweeps,
                                      bool every_built_value) {
  const bool is_plain = kernel.execution == Execution::kGuessedLaunch;
  std::vector<ParamValues> all{{}};
  for (const Param& param : kernel.params) {
    const auto sweep = sweeps.find(param.name);
    // A config's block and tile are for the shipped kernels, which mean other things by them.
    const bool needs_flag = is_plain && is_geometry(param.name);
    const bool applies = sweep != sweeps.end() && (sweep->second.from_flag || !needs_flag);
    if (param.is_optional && !applies) continue;
    std::vector<int> values{param.default_value};
    if (every_built_value && param.name == "block" && !is_plain) values = {8, 16, 32};
    if (every_built_value && !param.built.empty()) values = param.built;
    if (applies) values = sweep->second.values;
    if (applies && all.size() * values.size() > kMostCases) {
      throw InputError("{}: the parameters of {} multiply out to more than the limit of {} cases",
                       sweep->second.where, kernel.name, kMostCases);
    }
    multiply(all, values, [&](ParamValues& partial, int value) { partial[param.name] = value; });
  }
  for (ParamValues& values : all) {
    if (is_plain && values["tile"] == 0) values["tile"] = values["block"];
  }
  return all;
}

std::string macro_name(const std::string& parameter) { return "GEMMLAB_" + uppercase(parameter); }

std::string parameter_macros(const ParamValues& params) {
  std::string macros;
  for (const auto& [name, value] : params)
    macros += fmt::format("#define {} {}\n", macro_name(name), value);
  return macros;
}

ParamValues first_values_of(const ParamSweeps& sweeps) {
  ParamValues values;
  for (const auto& [name, sweep] : sweeps) values[name] = sweep.values.front();
  return values;
}

ParamValues macros_read(const std::set<std::string>& words, ParamValues values) {
  std::erase_if(values,
                [&](const auto& param) { return !words.contains(macro_name(param.first)); });
  return values;
}

}  // namespace gemmlab
