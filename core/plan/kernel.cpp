#include "plan/kernel.hpp"

#include "plan/multiply.hpp"
#include "plan/values.hpp"
#include "support/errors.hpp"

namespace gemmlab {

std::vector<ParamValues> combinations(const Kernel& kernel, const Config& config,
                                      bool every_built_value) {
  std::vector<ParamValues> all{{}};
  for (const Param& param : kernel.offer.params) {
    const auto sweep = config.params.find(param.name);
    // A config's block and tile are for the shipped kernels, which mean other things by them.
    const bool is_geometry = kernel.plain && (param.name == "block" || param.name == "tile");
    const bool applies = sweep != config.params.end() && (sweep->second.from_flag || !is_geometry);
    std::vector<int> values{param.default_value};
    if (every_built_value && param.name == "block" && !kernel.plain) values = {8, 16, 32};
    if (every_built_value && !param.built.empty()) values = param.built;
    if (applies) values = sweep->second.values;
    if (applies && all.size() * values.size() > kMostCases) {
      throw InputError("{}: the parameters of {} multiply out to more than the limit of {} cases",
                       sweep->second.where, kernel.offer.name, kMostCases);
    }
    multiply(all, values, [&](ParamValues& partial, int value) { partial[param.name] = value; });
  }
  for (ParamValues& values : all) {
    if (kernel.plain && values["tile"] == 0) values["tile"] = values["block"];
  }
  return all;
}

std::string describe(const ParamValues& params) {
  Strings parts;
  for (const auto& [name, value] : params) parts.push_back(fmt::format("{}={}", name, value));
  return joined(parts, " ");
}

}  // namespace gemmlab
