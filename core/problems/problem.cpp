#include "problems/problem.hpp"

#include <algorithm>

#include "problems/gemm/gemm_problem.hpp"
#include "problems/packed/packed_problem.hpp"
#include "problems/stack/stack_problem.hpp"
#include "support/errors.hpp"

namespace gemmlab {

const std::vector<const Problem*>& all_problems() {
  static const std::vector<const Problem*> problems{&gemm_problem(), &packed_problem(),
                                                    &stack_problem(), &transpose_problem()};
  return problems;
}

Strings problem_names() {
  Strings names;
  for (const Problem* problem : all_problems()) names.push_back(problem->rules().name);
  return names;
}

const Problem* find_problem(const std::string& name) {
  for (const Problem* problem : all_problems()) {
    if (problem->rules().name == name) return problem;
  }
  return nullptr;
}

const Problem& problem_named(const std::string& name) {
  if (const Problem* problem = find_problem(name)) return *problem;
  throw InputError("unknown problem {}{}", shown(name), suggestion(name, problem_names()));
}

const std::vector<ProblemKey>& problem_keys() {
  static const std::vector<ProblemKey> keys = [] {
    std::vector<ProblemKey> found;
    for (const Problem* problem : all_problems()) {
      for (const ProblemKey& key : problem->rules().keys) {
        if (std::ranges::find(found, key.name, &ProblemKey::name) == found.end())
          found.push_back(key);
      }
    }
    return found;
  }();
  return keys;
}

Strings problems_with(const std::string& key) {
  Strings names;
  for (const Problem* problem : all_problems()) {
    const ProblemRules& rules = problem->rules();
    if (contains(rules.settings, key) || std::ranges::count(rules.keys, key, &ProblemKey::name) > 0)
      names.push_back(rules.name);
  }
  return names;
}

Task made_valid(Task task) {
  const Problem& problem = problem_named(task.problem);
  const ProblemRules& rules = problem.rules();
  if (!contains(rules.settings, "alpha")) task.settings.alpha = rules.usual.alpha;
  if (!contains(rules.settings, "beta")) task.settings.beta = rules.usual.beta;
  if (!contains(rules.settings, "pad")) task.settings.pad = rules.usual.pad;
  if (!contains(rules.settings, "batch")) task.settings.batch = rules.usual.batch;
  if (task.settings.batch > 1 && task.settings.cache == "cold")
    throw InputError(
        "cache: cold needs batch: 1, since a batch's later launches find the cache warm");
  return problem.completed(std::move(task));
}

}  // namespace gemmlab
