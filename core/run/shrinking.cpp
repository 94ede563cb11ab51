#include "run/shrinking.hpp"

#include "problems/problem.hpp"
#include "run/survey.hpp"

namespace gemmlab {
namespace {

std::vector<Task> simpler_than(const Task& task, const Setup& setup) {
  std::vector<Task> simpler;
  const auto with = [&](auto change) {
    Task changed = task;
    change(changed);
    const auto [m, n, k] = rounded_up(changed.sizes(), setup.added_limits(), false);
    // With other values of these, a kernel may be wrong for another reason.
    Settings& settings = changed.settings;
    if (setup.kernel->reads_as_told) settings.layout = task.settings.layout;
    settings.precision = task.settings.precision;
    settings.c_dtype = task.settings.c_dtype;
    settings.symmetric = task.settings.symmetric;
    for (const auto told : kSettingsOfMeaning) {
      if (!setup.kernel->invocation.call.empty()) settings.*told = task.settings.*told;
    }
    changed = made_valid({changed.problem, changed.dtype, m, n, k, settings, changed.seed});
    const bool keeps_data = changed.settings.has_own_matrices() || changed.settings.symmetric;
    const bool keeps_shape = changed.settings.symmetric
                                 ? m == n && n == k
                                 : changed.sizes() == task.sizes() &&
                                       settings.batch_count == task.settings.batch_count &&
                                       settings.broadcast == task.settings.broadcast;
    if (changed != task && (!keeps_data || keeps_shape)) simpler.push_back(changed);
  };
  with([](Task& t) { t.settings = with_problems_own({}, t.settings); });
  for (const Setting& setting : all_settings()) {
    if (!setting.is_problems_own()) with([&](Task& t) { setting.set(t.settings, setting.of({})); });
  }
  const std::array<int (*)(int), 4> steps{
      [](int) { return 1; }, [](int size) { return (size + 1) / 2; },
      [](int size) { return size - size / 4; }, [](int size) { return std::max(1, size - 1); }};
  for (const auto step : steps) {
    with([&](Task& t) { t.settings.batch_count = step(t.settings.batch_count); });
    with([&](Task& t) {
      t = {t.problem, t.dtype, step(t.m), step(t.n), step(t.k), t.settings, t.seed};
    });
    for (const auto size : {&Task::m, &Task::n, &Task::k})
      with([&](Task& t) { t.*size = step(t.*size); });
  }
  return simpler;
}

}  // namespace

bool is_same_fault(const Outcome& known, const Outcome& other) {
  if (known.status != other.status || known.likeliest_cause() != other.likeliest_cause())
    return false;
  // A bad access is the likeliest cause, but the result may show a further one.
  if (other.cause != Cause::kUsual && other.cause != known.cause) return false;
  if (known.status == Status::kCrashed && known.reason != other.reason) return false;
  const std::vector<AccessFinding> found = known.accesses.value_or(AccessReport()).findings;
  return std::ranges::all_of(
      other.accesses.value_or(AccessReport()).findings, [&](const AccessFinding& finding) {
        return finding.severity != Severity::kError ||
               std::ranges::count(found, finding.key(), &AccessFinding::key) > 0;
      });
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
