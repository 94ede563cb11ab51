#include "plan/setups.hpp"

#include <algorithm>

#include "plan/problem_choice.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

Strings chosen_names(const std::vector<Kernel>& kernels, const Config& config,
                     const Selection& selection) {
  Strings known;
  Strings chosen;
  Strings of_any_problem;
  Strings baseline;
  for (const Kernel& kernel : kernels) {
    add_once(of_any_problem, kernel.name);
    if (kernel.problem != config.problem) continue;
    add_once(known, kernel.name);
    if (kernel.is_baseline()) add_once(baseline, kernel.name);
    if (kernel.is_users() && (!selection.only_named || config.variants.empty()))
      add_once(chosen, kernel.name);
  }
  if (selection.only_baseline) return baseline;
  const bool has_users = !chosen.empty();
  if (config.variants.empty() && !has_users) return known;
  for (const Item& pattern : config.variants) {
    Strings matched = known;
    std::erase_if(matched, [&](const std::string& name) { return !is_named_by(pattern, name); });
    // A baseline that is named stays chosen, and is listed as skipped if this problem has none.
    if (const Kernel* named = baseline_named_by(pattern, kernels)) matched = {named->name};
    if (matched.empty() && is_glob(pattern.text)) {
      throw InputError("{}: {} matches no variant; the choices are {}", pattern.where,
                       shown(pattern.text), joined(known));
    }
    if (matched.empty())
      throw InputError("{}: unknown variant {}{}", pattern.where, shown(pattern.text),
                       suggestion(pattern.text, of_any_problem));
    for (const std::string& name : matched) add_once(chosen, name);
  }
  const auto is_sound = [](const Kernel& kernel) {
    return kernel.is_users() && !kernel.is_faulty();
  };
  if (has_users && std::ranges::any_of(kernels, is_sound) &&
      selection.baseline_beside_user_kernels && !baseline.empty())
    add_once(chosen, baseline.front());
  return chosen;
}

bool is_spelt_out(const std::string& name, const Config& config) {
  return std::ranges::any_of(config.variants, [&](const Item& pattern) {
    return lowercase(pattern.text) == lowercase(name);
  });
}

// A user's kernel runs in its own element type unless a flag says otherwise. So does a shipped
// kernel that is named exactly and lacks the default type.
std::vector<ElementType> dtypes_for(const std::string& name, const std::vector<Kernel>& kernels,
                                    const Config& config, const Selection& selection) {
  if (config.flagged.contains("dtype")) return config.dtypes;
  std::vector<ElementType> own;
  bool users = false;
  for (const Kernel& kernel : kernels) {
    if (kernel.name != name || kernel.problem != config.problem) continue;
    users = kernel.is_users();
    if (kernel.dtype) add_once(own, *kernel.dtype);
  }
  const bool given = config.given.contains("dtype");
  const bool has_one_asked_for = std::ranges::find_first_of(own, config.dtypes) != own.end();
  const bool takes_own =
      given ? users && !has_one_asked_for
            : users || selection.every_dtype || (!has_one_asked_for && is_spelt_out(name, config));
  return takes_own && !own.empty() ? own : config.dtypes;
}

void add_setups(std::vector<Setup>& setups, const std::vector<Kernel>& kernels,
                const std::string& name, ElementType dtype, const Config& config,
                const Selection& selection) {
  const auto named = [&](const Kernel& kernel) {
    return kernel.name == name && kernel.problem == config.problem;
  };
  const auto exact = std::ranges::find_if(
      kernels, [&](const Kernel& kernel) { return named(kernel) && kernel.dtype == dtype; });
  if (exact != kernels.end() && exact->absence.empty()) {
    for (ParamValues& params : combinations(*exact, config.params, selection.every_built_value))
      setups.push_back({&*exact, dtype, std::move(params)});
    return;
  }
  const auto other = exact != kernels.end() ? exact : std::ranges::find_if(kernels, named);
  if (other == kernels.end()) {
    setups.push_back({&*std::ranges::find(kernels, name, &Kernel::name),
                      dtype,
                      {},
                      fmt::format("it has no form for the problem {}", config.problem)});
    return;
  }
  const std::string& absence = other->absence;
  setups.push_back({&*other,
                    dtype,
                    {},
                    absence.empty()
                        ? fmt::format("it has no {} form{}", dtype.name(),
                                      other->is_users() && other->dtype
                                          ? "; its type is " + other->dtype.value_or(dtype).name()
                                          : "")
                        : absence});
}

}  // namespace

std::vector<Setup> choose_setups(const std::vector<Kernel>& kernels, const Config& config,
                                 const Selection& selection) {
  Strings names = chosen_names(kernels, config, selection);
  for (const Item& pattern : config.left_out) {
    std::erase_if(names, [&](const std::string& name) { return is_named_by(pattern, name); });
    if (names.empty())
      throw InputError("{}: {} leaves no variant to run", pattern.where, shown("!" + pattern.text));
  }
  const bool has_users = std::ranges::any_of(kernels, &Kernel::is_users);
  std::vector<Setup> setups;
  for (const std::string& name : names) {
    std::vector<ElementType> dtypes = dtypes_for(name, kernels, config, selection);
    if (baseline_named_by({name, ""}, kernels) != nullptr && has_users && !setups.empty()) {
      std::vector<ElementType> of_others;
      for (const Setup& setup : setups) {
        if (!setup.kernel->is_faulty()) add_once(of_others, setup.dtype);
      }
      if (!of_others.empty()) dtypes = of_others;
    }
    for (const ElementType dtype : dtypes)
      add_setups(setups, kernels, name, dtype, config, selection);
  }
  const double cases = config.task_count() * static_cast<double>(setups.size());
  if (cases > kMostCases) {
    const std::string where =
        config.params.empty() ? "" : config.params.begin()->second.where + ": ";
    throw InputError("{}the lists multiply out to {:.0f} cases, over the limit of {}", where, cases,
                     kMostCases);
  }
  return setups;
}

}  // namespace gemmlab
