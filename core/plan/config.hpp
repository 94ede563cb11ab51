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
  std::vector<Sizes> shapes;
  std::vector<double> alphas{1}, betas{0};
  std::vector<int> pads{0};
  Strings inputs{"uniform"}, caches{"warm"};
  std::vector<int> batches{1}, threads{1};
  std::map<std::string, std::vector<int>> problem_keys;
  std::uint64_t seed = 1;
  Protocol protocol;
  Items variants;  // empty: all
  Items left_out;  // the patterns that began with "!"
  std::map<std::string, ParamSweep> params;
  std::map<std::string, std::string> given;  // the keys that were set, each with its place
  std::set<std::string> flagged;             // those that a flag set

  [[nodiscard]] bool has_sizes() const {
    return !shapes.empty() || !m.empty() || !n.empty() || !k.empty();
  }
  // With no size given, a problem that has none of its own takes `default_n`.
  [[nodiscard]] std::vector<Sizes> all_shapes(int default_n = 1) const;
  [[nodiscard]] std::vector<KeyValues> all_key_values() const;
  [[nodiscard]] std::vector<Settings> all_settings() const;
  // For one data type and one kernel. A double, as it may be huge.
  [[nodiscard]] double task_count() const;
};

struct KeyHelp {
  std::string name, value, help;
  bool is_main = false;  // a first look at the help should find it
  bool is_switch = false;
};

// The keys that a config file and the flags share.
const std::vector<KeyHelp>& config_keys();
// The layer's key for one that a person typed. Throws if there is none.
std::string canonical_key(const Item& typed);
std::string param_key(const Item& name);

Config make_config(const Layers& layers, bool without_gpu, const Layer& one_case = {});

}  // namespace gemmlab
