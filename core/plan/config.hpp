// What to run: the layers, merged and parsed.
#pragma once

#include <array>
#include <map>
#include <set>

#include "catalogue/parameters.hpp"
#include "model/protocol.hpp"
#include "plan/layer.hpp"

namespace gemmlab {

struct Config {
  Item device{"auto", ""};
  std::string problem = kUsualProblem;
  std::string arch = "gfx942";
  std::vector<ElementType> dtypes{ElementType()};
  std::vector<int> m, n, k;
  std::vector<Sizes> shapes;
  std::map<std::string, std::vector<Setting::Value>> settings;  // those that were set, by name
  Items inputs_from;
  std::uint64_t seed = 1;
  Protocol protocol;
  Items variants;  // empty: all
  Items left_out;  // the patterns that began with "!"
  ParamSweeps params;
  std::map<std::string, std::string> given;  // the keys that were set, each with its place
  std::set<std::string> flagged;             // those that a flag set

  [[nodiscard]] bool has_sizes() const {
    return !shapes.empty() || !m.empty() || !n.empty() || !k.empty();
  }
  // With no size given, a problem that has none of its own takes `default_n`.
  [[nodiscard]] std::vector<Sizes> all_shapes(int default_n = 1) const;
  // A setting that was not set stays as it is in `otherwise`.
  [[nodiscard]] std::vector<Settings> every_combination(const Settings& otherwise = {}) const;
  // The number of tasks for one element type and one kernel. It is a double because it may overflow
  // an integer.
  [[nodiscard]] double task_count() const;
};

Config make_config(const Layers& layers, bool without_gpu, const Layer& one_case = {});

}  // namespace gemmlab
