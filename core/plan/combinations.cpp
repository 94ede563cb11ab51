// Multiplies out a config's lists.
#include <algorithm>

#include "plan/config.hpp"
#include "plan/multiply.hpp"

namespace gemmlab {

double Config::task_count() const {
  const auto count = [](const auto& list) {
    return std::max(1.0, static_cast<double>(list.size()));
  };
  double tasks = shapes.empty() ? count(m) * count(n) * count(k) : count(shapes);
  for (const auto& [key, values] : problem_keys) tasks *= count(values);
  return tasks * count(alphas) * count(betas) * count(pads) * count(inputs) * count(caches) *
         count(batches) * count(threads);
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

std::vector<KeyValues> Config::all_key_values() const {
  std::vector<KeyValues> all{{}};
  for (const auto& sweep : problem_keys)
    multiply(all, sweep.second, [&](KeyValues& keys, int value) { keys[sweep.first] = value; });
  return all;
}

std::vector<Settings> Config::all_settings() const {
  std::vector<Settings> all{{}};
  const auto vary = [&](const auto& values, auto member) {
    multiply(all, values, [&](Settings& settings, const auto& value) { settings.*member = value; });
  };
  vary(alphas, &Settings::alpha);
  vary(betas, &Settings::beta);
  vary(pads, &Settings::pad);
  vary(inputs, &Settings::inputs);
  vary(caches, &Settings::cache);
  vary(batches, &Settings::batch);
  vary(threads, &Settings::threads);
  return all;
}

}  // namespace gemmlab
