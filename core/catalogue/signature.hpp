// Which argument each parameter of a user's function gets, going by its name and its kind.
#pragma once

#include "catalogue/parameter_names.hpp"
#include "catalogue/parameters.hpp"
#include "support/text.hpp"

namespace gemmlab {

struct Signature {
  Strings names = {};
  std::vector<ParameterKind> kinds = {};  // with one more for a returned tensor
  bool is_kernel = false;
  Strings casts = {};         // that a call needs for each parameter, such as (const float4*)
  bool reads_grid_z = false;  // a kernel that uses blockIdx.z

  [[nodiscard]] bool has_tensors() const {
    return std::ranges::count(kinds, ParameterKind::kTensor) > 0;
  }
};

struct Binding {
  std::vector<Argument> arguments;  // one for each kind. With a doubt, they are only a guess
  std::string doubt = {};
  bool has_matrices = false;
};

Binding binding_for(const Signature& signature, const ParamSweeps& sweeps);

inline bool is_alpha_or_beta(std::optional<Argument> argument) {
  return argument == Argument::kAlpha || argument == Argument::kBeta;
}
inline bool is_list_kind(ParameterKind kind) {
  return kind == ParameterKind::kInputList || kind == ParameterKind::kList;
}

inline bool is_pointer_kind(ParameterKind kind) {
  return kind == ParameterKind::kInput || kind == ParameterKind::kPointer || is_list_kind(kind);
}

// The limits on the cases of code that uses only these arguments.
Limits limits_for(const std::set<Argument>& used);

// Says what a kernel that uses these arguments can do with batches and a bias, and what it expects.
void set_extras(Kernel& kernel, const std::set<Argument>& used);

}  // namespace gemmlab
