// What to run: the layers, merged and understood.
#pragma once

#include <array>
#include <map>
#include <set>

#include "measure/trial.hpp"
#include "plan/layer.hpp"

namespace gemmlab {

struct ParamSweep {
  std::vector<int> values;
  std::string where;
  bool from_flag = false;
};

struct Config {
  Item device{"auto", ""};
  std::string problem = "gemm";
  std::string arch = "gfx942";
  Strings dtypes{"f64"};
  std::vector<int> m, n, k;
  std::vector<std::array<int, 3>> shapes;
  std::vector<double> alphas{1}, betas{0};
  std::vector<int> pads{0};
  Strings inputs{"uniform"}, caches{"warm"};
  std::uint64_t seed = 1;
  Protocol protocol;
  Items variants;  // empty: all
  std::map<std::string, ParamSweep> params;
  // The keys that were set, and those that a flag set.
  std::set<std::string> given, flagged;

  [[nodiscard]] bool has_sizes() const {
    return !shapes.empty() || !m.empty() || !n.empty() || !k.empty();
  }
  [[nodiscard]] std::vector<std::array<int, 3>> all_shapes() const;
  [[nodiscard]] std::vector<Settings> all_settings() const;
  // For one data type and one kernel. A double, as it may be huge.
  [[nodiscard]] double task_count() const;
};

struct KeyHelp {
  std::string name, value, help;
};

// The keys that a config file and the flags share.
const std::vector<KeyHelp>& config_keys();
// The layer's key for one that a person typed. Throws if there is none.
std::string canonical_key(const Item& typed);
std::string param_key(const Item& name);

Config make_config(const Layers& layers, bool without_gpu, const Layer& one_case = {});

}  // namespace gemmlab
