#include "run/survey.hpp"

#include <algorithm>
#include <gemmlab/rounding.hpp>

#include "problems/problem.hpp"
#include "run/pairs.hpp"

namespace gemmlab {
namespace {

// On NVIDIA, a grid has at most 65535 blocks along y and z.
constexpr int kLongSide = 65537;

std::vector<Sizes> awkward_shapes(const Limits& limits, bool with_long_sides) {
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
  // Each operand in turn has more entries than 16 bits can count.
  if (limits.square) {
    shapes.push_back({264, 264, 264});
  } else {
    shapes.insert(shapes.end(), {{264, 3, 264}, {3, 264, 264}, {264, 264, 3}});
    if (with_long_sides) shapes.insert(shapes.end(), {{kLongSide, 1, 1}, {1, kLongSide, 1}});
  }
  return shapes;
}

// Whole tiles, a square, sizes that are only aligned, each side ragged in turn, and all three odd.
std::vector<Sizes> branching_shapes(const Limits& limits) {
  if (limits.square) return {{128, 128, 128}, {40, 40, 40}, {33, 33, 33}};
  return {{128, 128, 64}, {32, 32, 32},   {72, 40, 56}, {67, 128, 64},
          {128, 67, 64},  {128, 128, 37}, {33, 45, 19}};
}

// A batch has more work in it, and a bias or an activation makes the verdict slower.
std::vector<Sizes> shapes_for_extras(const Limits& limits) {
  if (limits.square) return {{8, 8, 8}, {16, 16, 16}, {33, 33, 33}, {72, 72, 72}};
  return {{8, 8, 8}, {16, 32, 24}, {33, 45, 19}, {136, 72, 40}};
}

bool tries_batches(const Kernel& kernel, const Config& config) {
  const auto given = config.settings.find("batch_count");
  return kernel.extras.batches && !kernel.takes_batches_only_if_told &&
         config.inputs_from.empty() && !kernel.extras.needs_scales &&
         !config.given.contains("scales") &&
         (given == config.settings.end() || given->second != std::vector<Setting::Value>{1});
}

// The things that kernels branch on. Each has only the values that the kernel takes.
struct Factors {
  Factors(const Setup& setup, std::vector<Sizes> sizes, bool takes_pads)
      : shapes(std::move(sizes)) {
    const Kernel& kernel = *setup.kernel;
    const Limits limits = setup.limits();
    const bool is_integer = setup.dtype.is_integer();
    const bool has_scalars = !limits.product_only && !limits.adds_only;
    // The last ones need every digit of the type, or more than a float has.
    const double tiny = is_integer ? -1 : 1e-20;
    if (has_scalars && !limits.no_alpha)
      alphas = {1, tiny, -2, is_integer ? 123456789 : 0.7853981633974483};
    if (has_scalars && !limits.no_beta)
      betas = {0, 1, tiny, 3, is_integer ? -987654321 : -1.2599210498948732};
    if (takes_pads && !limits.dense)
      pads = {{0, 0, 0}, {32, 64, 96}, {4, 8, 12}, {1, 3, 5}, {1, 0, 0}, {0, 3, 0}, {0, 0, 5}};
    for (Sizes& three : pads) {
      for (int& pad : three) pad *= limits.pitch_multiple;
    }
    if (kernel.dtype == setup.dtype && kernel.dtypes_of_c.size() > 1) {
      types_of_c.clear();
      for (const ElementType type : kernel.dtypes_of_c) types_of_c.push_back(type.name());
    }
    // A kernel for one layout runs the same code for its transpose, so more would test nothing new.
    if (kernel.layouts.size() == 1 || kernel.reads_as_told) return;
    layouts.clear();
    for (const GemmLayout layout : GemmLayout::all()) {
      if (layout.is_served_by(kernel.layouts)) layouts.push_back(layout);
    }
  }

  // Adds the batches, biases and activations that it takes. The other factors then get fewer
  // values.
  void add_extras(const Setup& setup, const Config& config) {
    const bool takes_pads = !config.given.contains("pad");
    const Kernel& kernel = *setup.kernel;
    for (std::vector<double>* scalars : {&alphas, &betas}) {
      if (scalars->size() > 1) *scalars = {scalars->front(), scalars->back()};
    }
    if (pads.size() > 1) pads = {pads[0], pads[3]};
    if (tries_batches(kernel, config))
      batches.insert(batches.end(), {{.batch_count = 2}, {.batch_count = 3}});
    if (tries_batches(kernel, config) && kernel.extras.batch_strides) {
      const int unit = takes_pads ? setup.limits().pitch_multiple : 0;
      // A kernel for whole vectors may count on matrices that start on their boundaries.
      const int odd = kernel.spec.multiples ? 16 : 7;
      batches = {{}, {.batch_count = 2}, {.batch_count = 3, .batch_gap = odd * unit}};
      if (kernel.usual.broadcast == Settings().broadcast)
        batches.insert(batches.end(), {{.batch_count = 2, .batch_gap = 64 * unit, .broadcast = "a"},
                                       {.batch_count = 3, .broadcast = "b"}});
    }
    // A user's function has just the bias and the activation that it is said to have.
    if (!kernel.extras.bias || setup.dtype.is_complex() || !kernel.invocation.call.empty() ||
        (config.given.contains("bias") && config.given.contains("activation")))
      return;
    const auto smooth = [&](const char* name) { return setup.dtype.is_integer() ? "relu" : name; };
    const std::string wide =
        setup.dtype.has_wider_sums() && !setup.dtype.is_integer() ? "f32" : "same";
    fusions = {{},
               {.bias = "n", .activation = smooth("gelu")},
               {.bias = "m", .bias_dtype = wide},
               {.bias = "m", .activation = smooth("gelu_tanh")},
               {.bias = "n", .bias_dtype = wide, .activation = "relu"},
               {.activation = smooth("silu")}};
  }

  // Every pair of values comes up. An alpha of 0 would hide a fault in its pairs, so it has rows of
  // its own, in which it meets every other value.
  [[nodiscard]] std::vector<std::pair<Sizes, Settings>> combinations() const {
    const Combination counts{layouts.size(), pads.size(),       shapes.size(),  betas.size(),
                             alphas.size(),  types_of_c.size(), batches.size(), fusions.size()};
    std::vector<std::pair<Sizes, Settings>> all;
    for (const Combination& row : covering_pairs(counts)) all.push_back(at(row));
    for (std::size_t turn = 0; alphas.size() > 1 && turn < std::ranges::max(counts); ++turn) {
      Combination row;
      for (const std::size_t count : counts) row.push_back(turn % count);
      all.emplace_back(at(row)).second.alpha = 0;
    }
    return all;
  }

  [[nodiscard]] std::pair<Sizes, Settings> at(const Combination& row) const {
    const auto [a, b, c] = pads[row[1]];
    const Settings &batch = batches[row[6]], &fusion = fusions[row[7]];
    return {shapes[row[2]],
            {.alpha = alphas[row[4]],
             .beta = betas[row[3]],
             .layout = layouts[row[0]],
             .c_dtype = types_of_c[row[5]],
             .pad_a = a,
             .pad_b = b,
             .pad_c = c,
             .batch_count = batch.batch_count,
             .batch_gap = batch.batch_gap,
             .broadcast = batch.broadcast,
             .bias = fusion.bias,
             .bias_dtype = fusion.bias_dtype,
             .activation = fusion.activation}};
  }

  std::vector<Sizes> shapes, pads{{0, 0, 0}};
  std::vector<double> alphas{1}, betas{0};
  std::vector<GemmLayout> layouts{GemmLayout()};
  Strings types_of_c{Settings().c_dtype};
  std::vector<Settings> batches{{}}, fusions{{}};
};

// A variant that takes scales takes every kind, so it gets them in turn. Their count is prime, so
// that they meet the values of the other factors.
Settings with_next_scales(Settings settings, std::size_t& turn) {
  constexpr std::array<std::pair<const char*, const char*>, 7> kKinds{{{"block", "same"},
                                                                       {"row", "same"},
                                                                       {"block", "cublas"},
                                                                       {"none", "same"},
                                                                       {"block", "rr"},
                                                                       {"tensor", "same"},
                                                                       {"block", "deepgemm"}}};
  if (settings.c_dtype != "i32" && settings.batch_count == 1)
    std::tie(settings.scales, settings.scale_layout) = kKinds.at(turn++ % kKinds.size());
  return settings;
}

// Each scalar that a kernel takes is in turn real, complex and imaginary. A variant also gets each
// pair of conjugates, while a user's function has just those that it is said to have.
Settings with_next_complex(Settings settings, const Setup& setup, std::size_t& turn) {
  const Limits limits = setup.limits();
  for (const auto& [real, imag] :
       {std::pair(&settings.alpha, &settings.alpha_imag), {&settings.beta, &settings.beta_imag}}) {
    const std::size_t kind = (real == &settings.alpha ? turn : turn / 3) % 3;
    if (*real == 0 || *real == 1 || limits.real_scalars || kind == 0) continue;
    *imag = kind == 1 ? -1.7 * *real : std::exchange(*real, 0);
  }
  const Kernel& kernel = *setup.kernel;
  if (kernel.extras.conjugates && !kernel.reads_as_told)
    settings.conjugate = find_setting("conjugate")->choices.at(turn % 7 % 4);
  ++turn;
  return settings;
}

// Adds the settings that only some types have, where the user has not given them.
Settings with_next_of_type(Settings settings, const Setup& setup, const Config& config,
                           std::size_t& turn) {
  const Kernel& kernel = *setup.kernel;
  if (config.given.contains("scales") && settings.c_dtype == "i32") settings.c_dtype = "f32";
  if (setup.dtype.is_8_bit() && kernel.extras.scales && kernel.invocation.call.empty() &&
      !config.given.contains("c_dtype") && !config.given.contains("scales"))
    return with_next_scales(settings, turn);
  if (setup.dtype.is_complex()) settings = with_next_complex(settings, setup, turn);
  if (config.given.contains("alpha")) settings.alpha_imag = 0;
  if (config.given.contains("beta")) settings.beta_imag = 0;
  return settings;
}

}  // namespace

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

std::vector<Task> awkward_tasks(const Config& config, const Setup& setup, bool is_emulated) {
  const Kernel& kernel = *setup.kernel;
  const ProblemRules& rules = problem_named(config.problem).rules();
  const Limits limits = setup.limits();
  // Triton's interpreter has no limit on its grid, and would take minutes.
  const bool is_interpreted = is_emulated && !kernel.script.empty() && !kernel.runs_on_host();
  std::vector<Sizes> shapes = awkward_shapes(limits, !is_interpreted);
  std::vector<Sizes> few = branching_shapes(limits);  // these are tried with other settings too
  if (!rules.awkward_shapes.empty()) {
    shapes = rules.awkward_shapes;
    few = {shapes.back()};
  }
  if (config.has_sizes()) shapes = few = config.all_shapes(64);

  std::vector<Task> tasks;
  std::set<Task> seen;
  std::size_t turn_of_type = 0;
  const auto add = [&](Sizes size, Settings common, const Settings& own) {
    common = with_next_of_type(common, setup, config, turn_of_type);
    if (!config.has_sizes()) size = rounded_up(size, limits, true);
    for (const Settings& settings : config.every_combination(with_problems_own(common, own))) {
      const Task task = made_valid(
          {config.problem, setup.dtype, size[0], size[1], size[2], settings, config.seed});
      if (seen.insert(task).second) tasks.push_back(task);
    }
  };
  std::size_t turn = 0;
  const auto next_own = [&] {
    return rules.awkward_settings[turn++ % rules.awkward_settings.size()];
  };
  for (const Sizes& size : shapes) add(size, {}, next_own());
  for (const Sizes& size : config.has_sizes() ? few : std::vector{few.front(), few.back()}) {
    for (const Settings& own : rules.awkward_settings) add(size, {}, own);
    for (const char* inputs : {"tiny", "huge", "zero_rows", "wide", "skewed", "normal", "extreme"})
      add(size, {.inputs = inputs}, next_own());
    // A plain function has no say in how its rows are shared among threads.
    if (kernel.invocation.call.empty()) add(size, {.threads = 3}, next_own());
  }
  const bool takes_pads = !config.given.contains("pad");
  for (const auto& [size, common] : Factors(setup, few, takes_pads).combinations())
    add(size, common, next_own());

  Factors with_extras(setup, config.has_sizes() ? few : shapes_for_extras(limits), takes_pads);
  with_extras.add_extras(setup, config);
  if (with_extras.batches.size() + with_extras.fusions.size() == 2) return tasks;
  for (const auto& [size, common] : with_extras.combinations()) add(size, common, {});
  if (!tries_batches(kernel, config) || config.has_sizes()) return tasks;
  for (const int count : {7, 33, 257})
    add(limits.square ? Sizes{5, 5, 5} : Sizes{5, 3, 7}, {.batch_count = count}, {});
  // An emulated block of matrix instructions takes milliseconds, however small its matrix is.
  const bool is_too_slow = is_emulated && !kernel.is_users() && !limits.archs.empty();
  if (!is_interpreted && !is_too_slow) add({2, 2, 2}, {.batch_count = kLongSide}, {});
  return tasks;
}

bool is_for_long_side(const Task& task, const Config& config) {
  return !config.has_sizes() &&
         (std::max(task.m, task.n) > kLongSide / 16 || is_for_long_batch(task, config));
}

bool is_for_long_batch(const Task& task, const Config& config) {
  return !config.given.contains("batch_count") && task.settings.batch_count == kLongSide;
}

}  // namespace gemmlab
