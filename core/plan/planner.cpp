#include "plan/planner.hpp"

#include <spdlog/spdlog.h>

#include "plan/modules.hpp"
#include "plan/problem_choice.hpp"
#include "problems/problem.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"

namespace gemmlab {
namespace {

std::vector<Task> plan_tasks(const Plan& plan, int default_n) {
  const Config& config = plan.config;
  std::vector<ElementType> dtypes;
  for (const Setup& setup : plan.setups) add_once(dtypes, setup.dtype);
  std::vector<Task> tasks;
  for (const ElementType dtype : dtypes) {
    for (const auto& [m, n, k] : config.all_shapes(default_n)) {
      for (const Settings& settings : config.every_combination())
        tasks.push_back(made_valid({config.problem, dtype, m, n, k, settings, config.seed}));
    }
  }
  return tasks;
}

// The tasks that `planned` becomes when it is fitted to each candidate. The baseline runs on all of
// them.
std::set<Task> tasks_of_candidates(const Task& planned, const Plan& plan) {
  std::set<Task> tasks;
  for (const Setup& setup : plan.setups) {
    if (setup.dtype == planned.dtype && !setup.kernel->is_baseline())
      tasks.insert(fitted(planned, setup, plan.config));
  }
  return tasks.empty() ? std::set{planned} : tasks;
}

void report_ignored_geometry(const std::vector<Plan>& plans) {
  std::map<std::pair<std::string, std::string>, Strings> ignoring;  // by the key's place and name
  for (const Plan& plan : plans) {
    for (const auto& [name, sweep] : plan.config.params) {
      for (const Setup& setup : plan.setups) {
        if (is_geometry(name) && !sweep.from_flag &&
            setup.kernel->execution == Execution::kGuessedLaunch)
          add_once(ignoring[{sweep.where, name}], setup.kernel->name);
      }
    }
  }
  for (const auto& [key, kernels] : ignoring)
    spdlog::warn(
        "{0}: a config's {1} is for the shipped kernels, and is ignored for {2}; use --{1} for a "
        "plain kernel",
        key.first, key.second, listed(kernels));
}

}  // namespace

void require_within_limit(double cases) {
  if (cases > kMostCases)
    throw InputError("the config's cases add up to more than the limit of {}", kMostCases);
}

std::vector<Plan> make_plans(const std::vector<Kernel>& kernels, const Layers& layers,
                             bool without_gpu, Selection selection) {
  selection.only_named = !layers.cases.empty();
  std::vector<Plan> plans;
  double cases = 0;
  for (const Config& config : configs_by_problem(kernels, layers, without_gpu)) {
    throw_if_interrupted();
    plans.push_back({config, choose_setups(kernels, config, selection)});
    cases += config.task_count() * static_cast<double>(plans.back().setups.size());
    require_within_limit(cases);
  }
  report_ignored_geometry(plans);
  for (Plan& plan : plans) build_modules(plan.setups);
  return plans;
}

Task fitted(Task task, const Setup& setup, const Config& config) {
  const std::vector<GemmLayout>& layouts = setup.kernel->layouts;
  if (!config.given.contains("layout") && !task.settings.layout.is_served_by(layouts))
    task.settings.layout = layouts.front();
  // Tensor cores read 8-bit operands only along k, so a variant names that layout first.
  if (!config.given.contains("layout") && task.dtype.is_8_bit() &&
      task.settings.layout == GemmLayout())
    task.settings.layout = layouts.front();
  const Sizes& sizes = setup.kernel->usual_sizes;
  if (!config.has_sizes() && sizes != Sizes{})
    std::tie(task.m, task.n, task.k) = std::tuple_cat(sizes);
  for (const Setting& setting : all_settings()) {
    const Setting::Value usual = setting.of(setup.kernel->usual);
    if (!config.given.contains(setting.name) && usual != setting.of({}) &&
        (setting.name != "scales" || task.dtype.is_8_bit()))
      setting.set(task.settings, usual);
  }
  const std::vector<ElementType>& of_c = setup.kernel->dtypes_of_c;
  if (!config.given.contains("c_dtype") && !of_c.empty() &&
      std::ranges::count(of_c, task.dtype_of_c()) == 0 && task.can_have_c_of(of_c.front()))
    task.settings.c_dtype = of_c.front().name();
  task = made_valid(task);
  if (!setup.limits().adds_only) return task;
  if (!config.given.contains("alpha")) task.settings.alpha = 1;
  if (!config.given.contains("beta")) task.settings.beta = 1;
  return task;
}

std::vector<Group> group_cases(std::span<const Plan> plans, int default_n) {
  std::vector<Group> groups;
  std::map<Task, std::size_t> place_of;
  std::set<std::tuple<std::size_t, const Kernel*, ParamValues>> placed;
  for (const Plan& plan : plans) {
    for (const Task& planned : plan_tasks(plan, default_n)) {
      throw_if_interrupted();
      for (const Task& task : tasks_of_candidates(planned, plan)) {
        const auto [place, is_new] = place_of.try_emplace(task, groups.size());
        if (is_new) groups.push_back({task, {}});
        for (const Setup& setup : plan.setups) {
          const bool belongs =
              setup.dtype == task.dtype &&
              (setup.kernel->is_baseline() || fitted(planned, setup, plan.config) == task);
          if (belongs && placed.emplace(place->second, setup.kernel, setup.params).second)
            groups[place->second].setups.push_back(setup);
        }
      }
    }
  }
  return groups;
}

}  // namespace gemmlab
