#include "plan/problem_choice.hpp"

#include <algorithm>

#include "problems/problem.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

using Kernels = std::vector<Kernel>;

[[noreturn]] void refuse_other_problem(const std::string& where, const std::string& what,
                                       const Strings& its_own, const Strings& problems) {
  throw InputError("{}: {} is for the problem {}, and this is {}", where, what,
                   joined(its_own, " or "), joined(problems, " and "));
}

bool share_one(const Strings& some, const Strings& others) {
  return std::ranges::find_first_of(some, others) != some.end();
}

// The problems of the kernels that the pattern names. There are none for the baseline, which goes
// with every problem.
Strings problems_of(const Kernels& kernels, const Item& pattern) {
  Strings problems;
  if (baseline_named_by(pattern, kernels) != nullptr) return problems;
  for (const Kernel& kernel : kernels) {
    if (is_named_by(pattern, kernel.name)) add_once(problems, kernel.problem);
  }
  return problems;
}

// A pattern that also matches a gemm kernel, such as '*', selects only gemm.
void add_named_problems(Strings& problems, const Kernels& kernels, const Items& patterns) {
  for (const Item& pattern : patterns) {
    const Strings found = problems_of(kernels, pattern);
    for (const std::string& name : contains(found, kUsualProblem) ? Strings{kUsualProblem} : found)
      add_once(problems, name);
  }
}

Strings problems_for(const Kernels& kernels, const Config& config) {
  if (config.given.contains("problem")) return {config.problem};
  Strings problems;
  for (const Kernel& kernel : kernels) {
    if (kernel.is_users()) add_once(problems, kernel.problem);
  }
  add_named_problems(problems, kernels, config.variants);
  return problems.empty() ? Strings{kUsualProblem} : problems;
}

// Finds a setting that is given but that none of the problems takes. A general setting at its
// default value is allowed.
const Setting* stray_setting(const Config& config, const Strings& problems) {
  const Settings& usual = problem_named(problems.front()).rules().usual;
  for (const auto& [name, values] : config.settings) {
    const Setting* setting = find_setting(name);
    const bool is_usual = !setting->is_problems_own() && values == std::vector{setting->of(usual)};
    if (!is_usual && !setting->problems.empty() && !share_one(setting->problems, problems))
      return setting;
  }
  return nullptr;
}

void require_that_settings_apply(const Config& config, const Strings& problems) {
  if (const Setting* stray = stray_setting(config, problems))
    refuse_other_problem(config.given.at(stray->name), stray->name, stray->problems, problems);
}

// The first pattern that names kernels, but none for these problems.
const Item* stray_variant(const Kernels& kernels, const Items& patterns, const Strings& problems) {
  const auto found = std::ranges::find_if(patterns, [&](const Item& pattern) {
    const Strings own = problems_of(kernels, pattern);
    return !own.empty() && !share_one(own, problems);
  });
  return found == patterns.end() ? nullptr : &*found;
}

void require_that_variants_apply(const Kernels& kernels, const Items& patterns,
                                 const Strings& problems) {
  if (const Item* stray = stray_variant(kernels, patterns, problems))
    refuse_other_problem(stray->where, shown(stray->text), problems_of(kernels, *stray), problems);
}

void require_that_users_kernels_apply(const Kernels& kernels, const Strings& problems) {
  const auto first = std::ranges::find_if(kernels, &Kernel::is_users);
  const auto can_run = [&](const Kernel& kernel) {
    return kernel.is_users() && contains(problems, kernel.problem);
  };
  if (first != kernels.end() && std::ranges::none_of(kernels, can_run))
    refuse_other_problem(first->file, first->name, {first->problem}, problems);
}

Config for_problem(Config config, const std::string& name, const Kernels& kernels) {
  config.problem = name;
  if (!config.given.contains("dtype")) config.dtypes = {problem_named(name).rules().usual_dtype};
  std::erase_if(config.settings,
                [&](const auto& sweep) { return !find_setting(sweep.first)->is_taken_by(name); });
  std::erase_if(config.variants, [&](const Item& pattern) {
    return stray_variant(kernels, {pattern}, {name}) != nullptr;
  });
  return config;
}

// A config, or one of its `cases`, with the problems that it is to run.
struct Part {
  Config config;
  Strings problems;
};

// The problems that a case would run without --variant, narrowed to those of the kernels that
// --variant names.
Strings fitting_problems(const Kernels& kernels, const Config& flagged, const Config& own) {
  Strings problems;
  own.given.contains("problem") ? problems.push_back(own.problem)
                                : add_named_problems(problems, kernels, own.variants);
  if (problems.empty()) {
    problems = problems_for(kernels, flagged);
    std::erase_if(problems,
                  [&](const std::string& name) { return stray_setting(own, {name}) != nullptr; });
  }
  Strings wanted;
  for (const Item& pattern : flagged.variants)
    std::ranges::copy(problems_of(kernels, pattern), std::back_inserter(wanted));
  if (!wanted.empty())
    std::erase_if(problems, [&](const std::string& name) { return !contains(wanted, name); });
  return problems;
}

// Keeps only the cases that --variant fits. Returns false, and changes nothing, if --variant does
// not select among the cases. It then applies to each case, like any other flag.
bool keep_fitting_cases(std::vector<Part>& parts, const Kernels& kernels, Layers layers,
                        bool without_gpu) {
  if (layers.cases.empty() || layers.flags.erase("variants") == 0) return false;
  std::vector<Part> kept;
  Strings covered;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Strings problems = fitting_problems(kernels, parts[i].config,
                                              make_config(layers, without_gpu, layers.cases[i]));
    if (!problems.empty()) kept.push_back({parts[i].config, problems});
    for (const std::string& name : problems) add_once(covered, name);
  }
  const Items& patterns = parts.front().config.variants;
  if (kept.empty()) return false;
  if (std::ranges::any_of(parts,
                          [](const Part& part) { return part.config.given.contains("problem"); }))
    require_that_variants_apply(kernels, patterns, covered);
  if (stray_variant(kernels, patterns, covered) != nullptr) return false;
  parts = std::move(kept);
  return true;
}

}  // namespace

bool is_named_by(const Item& pattern, const std::string& variant) {
  return matches_glob(variant, pattern.text) || lowercase(variant) == lowercase(pattern.text);
}

const Kernel* baseline_named_by(const Item& pattern, const Kernels& kernels) {
  const auto found = std::ranges::find_if(kernels, [&](const Kernel& kernel) {
    return kernel.is_baseline() && lowercase(kernel.name) == lowercase(pattern.text);
  });
  return found == kernels.end() ? nullptr : &*found;
}

std::vector<Config> configs_by_problem(const Kernels& kernels, const Layers& layers,
                                       bool without_gpu) {
  std::vector<Part> parts;
  for (const Layer& one_case : layers.cases.empty() ? std::vector<Layer>(1) : layers.cases) {
    const Config config = make_config(layers, without_gpu, one_case);
    parts.push_back({config, problems_for(kernels, config)});
  }
  const bool variants_fit = keep_fitting_cases(parts, kernels, layers, without_gpu);
  std::vector<Config> configs;
  for (const auto& [config, problems] : parts) {
    require_that_settings_apply(config, problems);
    if (!variants_fit) require_that_variants_apply(kernels, config.variants, problems);
    if (config.variants.empty()) require_that_users_kernels_apply(kernels, problems);
    for (const std::string& name : problems) configs.push_back(for_problem(config, name, kernels));
  }
  return configs;
}

}  // namespace gemmlab
