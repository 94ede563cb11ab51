#include "run/other_meanings.hpp"

#include "run/survey.hpp"

namespace gemmlab {
namespace {

// The entries of scaled data mean nothing in another layout, so the verdict cannot see that one
// fits. Each is tried here.
std::vector<Settings> other_scalings(const Settings& told) {
  std::vector<Settings> others;
  for (const GemmLayout layout : {told.layout, {"rcr"}, {"rrr"}, {"crr"}, {"rcc"}}) {
    Settings other = told;
    other.layout = layout;
    add_once(others, other);
    for (const std::string& order : find_setting("scale_layout")->choices) {
      other.scale_layout = order;
      if (told.scales == "block") add_once(others, other);
    }
  }
  for (const char* kind : {"tensor", "row", "block"}) {
    if (kind != told.scales) others.emplace_back(told).scales = kind;
  }
  std::erase(others, told);
  return others;
}

// The same holds for a complex product, which the verdict sees only as a real one.
std::vector<Settings> other_readings(const Settings& told) {
  std::vector<Settings> others;
  for (const std::string& operands : find_setting("conjugate")->choices)
    others.emplace_back(told).conjugate = operands;
  for (const GemmLayout layout : GemmLayout::all()) others.emplace_back(told).layout = layout;
  std::erase(others, told);
  return others;
}

// The nearest come first.
std::vector<Settings> other_meanings(const Settings& told, ElementType type, bool looks_activated) {
  std::vector<Settings> with_biases{told};
  if (told.has_bias()) with_biases.emplace_back(told).bias = told.bias == "m" ? "n" : "m";
  std::vector<Settings> others(with_biases.begin() + 1, with_biases.end());
  for (const char* operand : {"a", "b"}) {
    if (told.batch_count > 1 && told.broadcast == Settings().broadcast)
      others.emplace_back(told).broadcast = operand;
  }
  if (told.has_scales()) std::ranges::copy(other_scalings(told), std::back_inserter(others));
  if (!told.has_activation() && !looks_activated) return others;
  for (const Settings& biased : with_biases) {
    for (const char* name : kActivationNames) {
      if (name != told.activation &&
          (!type.is_integer() || activation_named(name) <= Activation::kRelu))
        others.emplace_back(biased).activation = name;
    }
  }
  return others;
}

}  // namespace

std::string passing_flags(Task task, const Setup& setup, const Outcome& failure,
                          const std::function<Status(const Task&)>& status_on) {
  // A few entries could fit by chance.
  constexpr int kFewestRowsAndColumns = 8, kProbedSide = 32;
  const Settings told = task.settings;
  const bool looks_activated =
      failure.clues && failure.clues->looks_activated && failure.clues->written_rows > 0;
  std::vector<Settings> others = other_meanings(told, task.dtype, looks_activated);
  if (task.dtype.is_complex() && setup.kernel->reads_as_told)
    std::ranges::copy(other_readings(told), std::back_inserter(others));
  if (others.empty()) return {};
  // The orders of block scales differ only where there are several, and their count is no multiple
  // of 4.
  const bool has_blocks = told.scales == "block";
  if (std::min(task.m, task.n) < kFewestRowsAndColumns || has_blocks) {
    const auto [m, n, k] =
        rounded_up(has_blocks ? Sizes{10, 256, 384} : Sizes{kProbedSide, kProbedSide, kProbedSide},
                   setup.limits(), false);
    task = {task.problem, task.dtype, m, n, k, told, task.seed};
    task.settings.batch_count = std::min(told.batch_count, 3);
  }
  if (status_on(task) != Status::kWrong) return {};
  for (Settings other : others) {
    other.batch_count = task.settings.batch_count;
    task.settings = other;
    const Status status = status_on(task);
    if (status == Status::kTimeout) break;
    if (status != Status::kPass) continue;
    Strings flags;
    if (other.layout != told.layout) flags.push_back("--layout " + other.layout.name());
    for (const auto member : kSettingsOfMeaning) {
      const auto setting =
          std::ranges::find(all_settings(), Setting::Kind::Member(member), &Setting::member);
      if (other.*member != told.*member)
        flags.push_back(fmt::format("--{} {}", replaced(setting->name, "_", "-"), other.*member));
    }
    return joined(flags, " ");
  }
  return {};
}

}  // namespace gemmlab
