#include "plan/problem_choice.hpp"

#include <algorithm>

#include "support/errors.hpp"

namespace gemmlab {
namespace {

[[noreturn]] void refuse_other_problem(const std::string& where, const std::string& what,
                                       const Strings& its_own, const Strings& problems) {
  throw InputError("{}: {} is for the problem {}, and this is {}", where, what,
                   joined(its_own, " or "), joined(problems, " and "));
}

Strings problems_of(const std::vector<Kernel>& kernels, const Item& pattern) {
  Strings problems;
  for (const Kernel& kernel : kernels) {
    if (is_named_by(pattern, kernel.offer.name)) add_once(problems, kernel.offer.problem);
  }
  return problems;
}

// A name that gemm has too, such as the baseline's or '*', asks for no other problem.
Strings implied_problems(const std::vector<Kernel>& kernels, const Config& config) {
  Strings problems;
  for (const Kernel& kernel : kernels) {
    if (is_users(kernel)) add_once(problems, kernel.offer.problem);
  }
  for (const Item& pattern : config.variants) {
    if (lowercase(pattern.text) == kBaseline) continue;
    const Strings found = problems_of(kernels, pattern);
    for (const std::string& name : contains(found, "gemm") ? Strings{"gemm"} : found)
      add_once(problems, name);
  }
  return problems.empty() ? Strings{"gemm"} : problems;
}

void require_that_keys_apply(const Config& config, const Strings& problems) {
  const Settings& usual = problem_named(problems.front()).rules().usual;
  const std::map<std::string, bool> is_usual{{"alpha", config.alphas == std::vector{usual.alpha}},
                                             {"beta", config.betas == std::vector{usual.beta}},
                                             {"pad", config.pads == std::vector{usual.pad}},
                                             {"batch", config.batches == std::vector{usual.batch}}};
  for (const auto& [key, where] : config.given) {
    const Strings takers = problems_with(key);
    if (takers.empty() || (is_usual.contains(key) && is_usual.at(key)) ||
        std::ranges::find_first_of(takers, problems) != takers.end())
      continue;
    refuse_other_problem(where, key, takers, problems);
  }
}

}  // namespace

bool is_named_by(const Item& pattern, const std::string& variant) {
  return matches_glob(variant, pattern.text) || lowercase(variant) == lowercase(pattern.text);
}

std::vector<Config> split_by_problem(const std::vector<Kernel>& kernels, const Config& config) {
  const Strings problems = config.given.contains("problem") ? Strings{config.problem}
                                                            : implied_problems(kernels, config);
  require_that_keys_apply(config, problems);
  for (const Item& pattern : config.variants) {
    const Strings found = problems_of(kernels, pattern);
    if (found.empty() || lowercase(pattern.text) == kBaseline) continue;
    if (std::ranges::find_first_of(found, problems) == found.end())
      refuse_other_problem(pattern.where, shown(pattern.text), found, problems);
  }
  const auto first_of_users = std::ranges::find_if(kernels, is_users);
  const auto can_run = [&](const Kernel& kernel) {
    return is_users(kernel) && contains(problems, kernel.offer.problem);
  };
  if (first_of_users != kernels.end() && config.variants.empty() &&
      std::ranges::none_of(kernels, can_run)) {
    refuse_other_problem(first_of_users->file, first_of_users->offer.name,
                         {first_of_users->offer.problem}, problems);
  }
  std::vector<Config> configs;
  for (const std::string& name : problems) {
    Config& own = configs.emplace_back(config);
    own.problem = name;
    if (!own.given.contains("dtype")) own.dtypes = {problem_named(name).rules().usual_dtype};
    std::erase_if(own.problem_keys,
                  [&](const auto& sweep) { return !contains(problems_with(sweep.first), name); });
    std::erase_if(own.variants, [&](const Item& pattern) {
      const Strings found = problems_of(kernels, pattern);
      return !found.empty() && !contains(found, name) && lowercase(pattern.text) != kBaseline;
    });
  }
  return configs;
}

}  // namespace gemmlab
