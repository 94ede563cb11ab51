#include "problems/problem.hpp"

#include <vector>

#include "problems/gemm/gemm_problem.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

std::vector<const Problem*> all_problems() { return {&gemm_problem()}; }

}  // namespace

Strings problem_names() {
  Strings names;
  for (const Problem* problem : all_problems()) names.push_back(problem->name());
  return names;
}

const Problem& problem_named(const std::string& name) {
  for (const Problem* problem : all_problems()) {
    if (problem->name() == name) return *problem;
  }
  throw InputError("unknown problem {}{}", shown(name), suggestion(name, problem_names()));
}

}  // namespace gemmlab
