// A case is one setup on one task, and gives one result.
#pragma once

#include "model/kernel.hpp"

namespace gemmlab {

// A kernel with one value for each parameter, in one element type.
struct Setup {
  const Kernel* kernel = nullptr;
  ElementType dtype = {};
  ParamValues params = {};
  std::string refusal = {};  // why it is skipped at every size
  BuiltModule module = {};

  // "matmul_fast tile=32"
  [[nodiscard]] std::string name() const {
    return params.empty() ? kernel->name : kernel->name + " " + describe(params);
  }
};

// The cases that are timed together.
struct Group {
  Task task;
  std::vector<Setup> setups;
};

}  // namespace gemmlab
