#include "run/other_meanings.hpp"

#include "run/survey.hpp"

namespace gemmlab {
namespace {

// The nearest come first.
std::vector<Settings> other_meanings(const Settings& told, ElementType type, bool looks_activated) {
  std::vector<Settings> with_biases{told};
  if (told.has_bias()) with_biases.emplace_back(told).bias = told.bias == "m" ? "n" : "m";
  std::vector<Settings> others(with_biases.begin() + 1, with_biases.end());
  for (const char* operand : {"a", "b"}) {
    if (told.batch_count > 1 && told.broadcast == Settings().broadcast)
      others.emplace_back(told).broadcast = operand;
  }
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
  const std::vector<Settings> others = other_meanings(told, task.dtype, looks_activated);
  if (others.empty()) return {};
  if (std::min(task.m, task.n) < kFewestRowsAndColumns) {
    const auto [m, n, k] =
        rounded_up({kProbedSide, kProbedSide, kProbedSide}, setup.limits(), false);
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
    for (const char* name : {"broadcast", "bias", "activation"}) {
      const Setting& setting = *find_setting(name);
      if (setting.of(other) != setting.of(told))
        flags.push_back(fmt::format("--{} {}", name, std::get<std::string>(setting.of(other))));
    }
    return joined(flags, " ");
  }
  return {};
}

}  // namespace gemmlab
