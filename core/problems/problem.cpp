#include "problems/problem.hpp"

#include <algorithm>

#include "problems/gemm/gemm_problem.hpp"
#include "problems/packed/packed_problem.hpp"
#include "problems/stack/stack_problem.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

const std::vector<const Problem*>& all_problems() {
  static const std::vector<const Problem*> problems{&gemm_problem(), &packed_problem(),
                                                    &stack_problem(), &transpose_problem()};
  return problems;
}

}  // namespace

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

Task made_valid(Task task) {
  const Problem& problem = problem_named(task.problem);
  for (const Setting& setting : all_settings()) {
    if (!setting.is_taken_by(task.problem))
      setting.set(task.settings, setting.of(problem.rules().usual));
  }
  if (task.settings.cache == "cold" && (task.settings.batch > 1 || task.settings.sustained > 0))
    throw InputError("cache: cold needs {}, since launches back to back find the cache warm",
                     task.settings.batch > 1 ? "batch: 1" : "sustained: 0");
  return problem.completed(std::move(task));
}

}  // namespace gemmlab
