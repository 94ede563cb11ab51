#include "plan/cases.hpp"

#include <algorithm>
#include "plan/problem_choice.hpp"
#include "plan/values.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

Strings chosen_names(const std::vector<Kernel>& kernels, const Config& config,
                     const Selection& selection) {
  Strings known;
  Strings chosen;
  Strings of_any_problem;
  for (const Kernel& kernel : kernels) {
    add_once(of_any_problem, kernel.offer.name);
    if (kernel.offer.problem != config.problem) continue;
    add_once(known, kernel.offer.name);
    if (is_users(kernel) && (!selection.only_named || config.variants.empty()))
      add_once(chosen, kernel.offer.name);
  }
  const bool has_users = !chosen.empty();
  if (config.variants.empty() && !has_users) return known;
  for (const Item& pattern : config.variants) {
    Strings matched = known;
    std::erase_if(matched, [&](const std::string& name) { return !is_named_by(pattern, name); });
    if (lowercase(pattern.text) == kBaseline) matched = {kBaseline};  // skipped if there is none
    if (matched.empty() && pattern.text.find_first_of("*?[") != std::string::npos) {
      throw InputError("{}: {} matches no variant; the choices are {}", pattern.where,
                       shown(pattern.text), joined(known));
    }
    if (matched.empty())
      throw InputError("{}: unknown variant {}{}", pattern.where, shown(pattern.text),
                       suggestion(pattern.text, of_any_problem));
    for (const std::string& name : matched) add_once(chosen, name);
  }
  if (has_users && selection.baseline_beside_user_kernels && contains(known, kBaseline))
    add_once(chosen, kBaseline);
  return chosen;
}

bool is_spelt_out(const std::string& name, const Config& config) {
  return std::ranges::any_of(config.variants, [&](const Item& pattern) {
    return lowercase(pattern.text) == lowercase(name);
  });
}

// A user's kernel runs in its own type unless a flag says otherwise, and the baseline follows it.
// So does a shipped one that is named, if it lacks the default type.
Strings dtypes_for(const std::string& name, const std::vector<Kernel>& kernels,
                   const Config& config, const Selection& selection) {
  if (config.flagged.contains("dtype")) return config.dtypes;
  Strings own;
  bool users = false;
  for (const Kernel& kernel : kernels) {
    if (kernel.offer.name != name || kernel.offer.problem != config.problem) continue;
    users = is_users(kernel);
    if (!kernel.offer.dtype.empty()) add_once(own, kernel.offer.dtype);
  }
  const bool given = config.given.contains("dtype");
  const bool has_one_asked_for = std::ranges::any_of(
      config.dtypes, [&](const std::string& dtype) { return contains(own, dtype); });
  const bool takes_own =
      given ? users && !has_one_asked_for
            : users || selection.every_dtype || (!has_one_asked_for && is_spelt_out(name, config));
  return takes_own && !own.empty() ? own : config.dtypes;
}

void add_setups(std::vector<Setup>& setups, const std::vector<Kernel>& kernels,
                const std::string& name, const std::string& dtype, const Config& config,
                const Selection& selection) {
  const auto named = [&](const Kernel& kernel) {
    return kernel.offer.name == name && kernel.offer.problem == config.problem;
  };
  const auto exact = std::ranges::find_if(
      kernels, [&](const Kernel& kernel) { return named(kernel) && kernel.offer.dtype == dtype; });
  if (exact != kernels.end()) {
    for (ParamValues& params : combinations(*exact, config, selection.every_built_value))
      setups.push_back({&*exact, dtype, std::move(params)});
    return;
  }
  const auto other = std::ranges::find_if(kernels, named);
  if (other == kernels.end()) {
    setups.push_back(
        {&*std::ranges::find(kernels, name, [](const Kernel& kernel) { return kernel.offer.name; }),
         dtype,
         {},
         fmt::format("it has no form for the problem {}", config.problem)});
    return;
  }
  const std::string& absence = other->offer.absence;
  setups.push_back(
      {&*other, dtype, {}, absence.empty() ? fmt::format("it has no {} form", dtype) : absence});
}

std::vector<Task> plan_tasks(const Plan& plan, int default_n) {
  const Config& config = plan.config;
  Strings dtypes;
  for (const Setup& setup : plan.setups) add_once(dtypes, setup.dtype);
  std::vector<Task> tasks;
  for (const std::string& dtype : dtypes) {
    for (const auto& [m, n, k] : config.all_shapes(default_n)) {
      for (const KeyValues& keys : config.all_key_values()) {
        for (const Settings& settings : config.all_settings())
          tasks.push_back(
              made_valid({config.problem, dtype, m, n, k, settings, config.seed, keys}));
      }
    }
  }
  return tasks;
}

// What `planned` becomes for the kernels other than the baseline, which follows them.
std::set<Task> tasks_of_others(const Task& planned, const Plan& plan) {
  std::set<Task> tasks;
  for (const Setup& setup : plan.setups) {
    if (setup.dtype == planned.dtype && setup.kernel->offer.name != kBaseline)
      tasks.insert(fitted(planned, setup, plan.config));
  }
  return tasks.empty() ? std::set{planned} : tasks;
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
  const bool has_users = std::ranges::any_of(kernels, is_users);
  std::vector<Setup> setups;
  for (const std::string& name : names) {
    Strings dtypes = dtypes_for(name, kernels, config, selection);
    if (name == kBaseline && has_users && !setups.empty()) {
      dtypes.clear();
      for (const Setup& setup : setups) add_once(dtypes, setup.dtype);
    }
    for (const std::string& dtype : dtypes)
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

Task fitted(Task task, const Setup& setup, const Config& config) {
  if (!setup.kernel->offer.adds_only) return task;
  if (!config.given.contains("alpha")) task.settings.alpha = 1;
  if (!config.given.contains("beta")) task.settings.beta = 1;
  return task;
}

std::vector<Group> group_cases(const std::vector<Plan>& plans, int default_n) {
  std::vector<Group> groups;
  std::map<Task, std::size_t> place_of;
  std::set<std::tuple<std::size_t, const Kernel*, ParamValues>> placed;
  for (const Plan& plan : plans) {
    for (const Task& planned : plan_tasks(plan, default_n)) {
      for (const Task& task : tasks_of_others(planned, plan)) {
        const auto [place, is_new] = place_of.try_emplace(task, groups.size());
        if (is_new) groups.push_back({task, {}});
        for (const Setup& setup : plan.setups) {
          const bool belongs =
              setup.dtype == task.dtype && (setup.kernel->offer.name == kBaseline ||
                                            fitted(planned, setup, plan.config) == task);
          if (belongs && placed.emplace(place->second, setup.kernel, setup.params).second)
            groups[place->second].setups.push_back(setup);
        }
      }
    }
  }
  return groups;
}

}  // namespace gemmlab
