#include "run/survey.hpp"

#include <algorithm>
#include <gemmlab/rounding.hpp>

#include "problems/problem.hpp"

namespace gemmlab {
namespace {

std::vector<Sizes> awkward_shapes() {
  std::vector<Sizes> shapes;
  // The sides are the smallest ones, each usual tile size with its two neighbours, a prime, and a
  // size of several tiles.
  for (const int side : {1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 97, 127, 128, 129, 256})
    shapes.push_back({side, side, side});
  shapes.insert(shapes.end(), {{1, 1, 67},
                               {1, 67, 1},
                               {67, 1, 1},
                               {3, 5, 7},
                               {37, 53, 19},
                               {64, 32, 16},
                               {16, 64, 128},
                               {131, 67, 257},
                               {130, 258, 34},
                               {257, 33, 3},
                               {5, 3, 1031},
                               {1153, 130, 18}});
  return shapes;
}

// Most kinds of data come with alpha = 1 and beta = 0, because plain kernels take no other values.
// The columns are alpha, beta, pad, inputs, cache, batch and threads.
std::vector<Settings> awkward_settings(ElementType dtype) {
  // These need every digit of the type, or more than a float has.
  const double alpha = dtype.is_integer() ? 123456789 : 0.7853981633974483;
  const double beta = dtype.is_integer() ? -987654321 : -1.2599210498948732;
  return {{1, 0, 0, "tiny"},    {1, 0, 0, "huge"},     {1, 0, 0, "zero_rows"},
          {1, 0, 0, "wide"},    {1, 0, 0, "skewed"},   {1, 0, 1, "uniform"},
          {1, 1, 0, "normal"},  {-2, 3, 0, "uniform"}, {3, -1, 6, "uniform", "warm", 1, 3},
          {0, 2, 0, "uniform"}, {1, 0, 0, "extreme"},  {alpha, beta, 0, "uniform"}};
}

// Rounds the sides up to the multiples in `limits`. With `widens`, a large side becomes at least
// twice its multiple, so that the kernel's loop over tiles runs more than once.
Sizes rounded_up(const Sizes& sizes, const Limits& limits, bool widens) {
  const auto side = [=](int size, int multiple) {
    constexpr int kLargeSide = 129;
    return widens && size >= kLargeSide ? std::max(round_up(size, multiple), 2 * multiple)
                                        : round_up(size, multiple);
  };
  if (!limits.square)
    return {side(sizes[0], limits.m_multiple), side(sizes[1], limits.n_multiple),
            side(sizes[2], limits.k_multiple)};
  const int common = std::lcm(limits.m_multiple, std::lcm(limits.n_multiple, limits.k_multiple));
  return {side(sizes[0], common), side(sizes[1], common), side(sizes[2], common)};
}

std::vector<Task> simpler_than(const Task& task, const Setup& setup) {
  std::vector<Task> simpler;
  const auto with = [&](auto change) {
    Task changed = task;
    change(changed);
    const auto [m, n, k] = rounded_up(changed.sizes(), setup.added_limits(), false);
    changed = made_valid({changed.problem, changed.dtype, m, n, k, changed.settings, changed.seed});
    // In another layout, precision or type of C, a kernel may be wrong for another reason.
    if (setup.kernel->reads_as_told) changed.settings.layout = task.settings.layout;
    changed.settings.precision = task.settings.precision;
    changed.settings.c_dtype = task.settings.c_dtype;
    if (changed != task) simpler.push_back(changed);
  };
  with([](Task& t) { t.settings = with_problems_own({}, t.settings); });
  for (const Setting& setting : all_settings()) {
    if (!setting.is_problems_own()) with([&](Task& t) { setting.set(t.settings, setting.of({})); });
  }
  const std::array<int (*)(int), 4> steps{
      [](int) { return 1; }, [](int size) { return (size + 1) / 2; },
      [](int size) { return size - size / 4; }, [](int size) { return std::max(1, size - 1); }};
  for (const auto step : steps) {
    with([&](Task& t) {
      t = {t.problem, t.dtype, step(t.m), step(t.n), step(t.k), t.settings, t.seed};
    });
    for (const auto size : {&Task::m, &Task::n, &Task::k})
      with([&](Task& t) { t.*size = step(t.*size); });
  }
  return simpler;
}

}  // namespace

std::vector<Task> awkward_tasks(const Config& config, const Setup& setup) {
  const ElementType dtype = setup.dtype;
  const std::vector<GemmLayout>& layouts = setup.kernel->layouts;
  const ProblemRules& rules = problem_named(config.problem).rules();
  std::vector<Sizes> shapes = awkward_shapes();
  // These shapes are tried with every setting. The first is square and a multiple of every tile,
  // for kernels that take nothing else. The others are ragged.
  std::vector<Sizes> few{{128, 128, 128}, {33, 33, 33}, {70, 45, 38}};
  if (!rules.awkward_shapes.empty()) {
    shapes = rules.awkward_shapes;
    few = {shapes.back()};
  }
  if (config.has_sizes()) shapes = few = config.all_shapes(64);

  std::vector<Task> tasks;
  std::set<Task> seen;
  const Limits limits = setup.added_limits();
  const auto add = [&](Sizes size, Settings common, const Settings& own) {
    if (!config.has_sizes()) size = rounded_up(size, limits, true);
    common.pad = round_up(common.pad, limits.pitch_multiple);
    for (const Settings& settings : config.every_combination(with_problems_own(common, own))) {
      const Task task =
          made_valid({config.problem, dtype, size[0], size[1], size[2], settings, config.seed});
      if (seen.insert(task).second) tasks.push_back(task);
    }
  };
  std::size_t turn = 0;
  const auto next_own = [&] {
    return rules.awkward_settings[turn++ % rules.awkward_settings.size()];
  };
  for (const Sizes& size : shapes) add(size, {}, next_own());
  for (const Sizes& size : few) {
    for (const Settings& own : rules.awkward_settings) add(size, {}, own);
    for (const Settings& common : awkward_settings(dtype)) add(size, common, next_own());
  }
  if (setup.kernel->dtypes_of_c.size() > 1) {
    for (const Sizes& size : few) {
      add(size, {.c_dtype = dtype.sum().name()}, {});
      add(size, {.alpha = -2, .beta = 3, .c_dtype = dtype.sum().name()}, {});
    }
  }
  // A kernel for one layout runs the same code for its transpose, so more layouts would test
  // nothing new.
  if (layouts.size() == 1 || setup.kernel->reads_as_told) return tasks;
  // Each layout is tried on whole tiles, on several ragged tiles at even pitches, and at odd
  // pitches.
  const std::vector<Sizes> for_layouts =
      config.has_sizes() ? few : std::vector<Sizes>{{128, 128, 128}, {130, 70, 38}};
  for (const GemmLayout layout : GemmLayout::all()) {
    if (!layout.is_served_by(layouts)) continue;
    for (const Sizes& size : for_layouts) add(size, {.layout = layout}, {});
    add(for_layouts.back(), {.alpha = -2, .beta = 3, .pad = 1, .layout = layout}, {});
  }
  return tasks;
}

Task shrink(Task failing, const Setup& setup, const std::function<bool(const Task&)>& fails,
            int most_attempts) {
  std::set<Task> tried;
  for (bool progress = true; progress;) {
    progress = false;
    for (const Task& candidate : simpler_than(failing, setup)) {
      if (!tried.insert(candidate).second) continue;
      if (most_attempts-- <= 0) return failing;
      if (!fails(candidate)) continue;
      failing = candidate;
      progress = true;
      break;
    }
  }
  return failing;
}

}  // namespace gemmlab
