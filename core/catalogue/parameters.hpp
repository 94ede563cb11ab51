// The values that a run gives to kernels' parameters, and the macros that carry them into a source.
#pragma once

#include <set>

#include "model/kernel.hpp"

namespace gemmlab {

struct ParamSweep {
  std::vector<int> values;
  std::string where;
  bool from_flag = false;
};

using ParamSweeps = std::map<std::string, ParamSweep>;

// `block` and `tile`, which have keys of their own, and cannot be 0.
inline bool is_geometry(const std::string& parameter) {
  return parameter == "block" || parameter == "tile";
}

// Every combination of the parameters that the kernel declares. Throws if there are too many.
std::vector<ParamValues> combinations(const Kernel& kernel, const ParamSweeps& sweeps,
                                      bool every_built_value = false);

inline constexpr int kDefaultBlock = 16;

// A parameter reaches a source as a macro, such as `#define GEMMLAB_TILE 32`.
std::string macro_name(const std::string& parameter);
std::string parameter_macros(const ParamValues& params);
ParamValues first_values_of(const ParamSweeps& sweeps);
// Keeps only the parameters whose macros are among `words`.
ParamValues macros_read(const std::set<std::string>& words, ParamValues values);

}  // namespace gemmlab
