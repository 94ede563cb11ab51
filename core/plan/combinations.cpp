// Multiplies out a config's lists.
#include <algorithm>

#include "plan/config.hpp"
#include "problems/problem.hpp"
#include "support/multiply.hpp"

namespace gemmlab {

double Config::task_count() const {
  const auto count = [](const auto& list) {
    return std::max(1.0, static_cast<double>(list.size()));
  };
  double tasks = shapes.empty() ? count(m) * count(n) * count(k) : count(shapes);
  for (const auto& [name, values] : settings) tasks *= count(values);
  return tasks;
}

std::vector<Sizes> Config::all_shapes(int default_n) const {
  if (!shapes.empty()) return shapes;
  const int usual_m = problem_named(problem).rules().usual_m;
  const std::array<const std::vector<int>*, 3> lists{&m, &n, &k};
  const int leader = usual_m != 0 && !m.empty() ? 0 : 1;
  std::vector<Sizes> all{{}};
  multiply(
      all,
      lists[leader]->empty() ? std::vector{usual_m != 0 ? usual_m : default_n} : *lists[leader],
      [](Sizes& sizes, int size) { sizes.fill(size); });
  for (int side = 0; side < 3; ++side) {
    if (side != leader && !lists[side]->empty())
      multiply(all, *lists[side], [&](Sizes& sizes, int size) { sizes[side] = size; });
  }
  return all;
}

std::vector<Settings> Config::every_combination(const Settings& otherwise) const {
  std::vector<Settings> all{otherwise};
  for (const Setting* setting : settings_in_sweep_order()) {
    if (!settings.contains(setting->name)) continue;
    multiply(all, settings.at(setting->name),
             [&](Settings& partial, const Setting::Value& value) { setting->set(partial, value); });
  }
  return all;
}

}  // namespace gemmlab
