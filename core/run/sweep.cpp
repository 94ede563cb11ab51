#include "run/sweep.hpp"

#include <spdlog/spdlog.h>

#include <gemmlab/limits.hpp>

#include "plan/modules.hpp"
#include "results/stored.hpp"
#include "run/other_meanings.hpp"
#include "run/survey.hpp"
#include "run/watching.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

// In solve(A, B, C, M, N, K), LeetGPU's A is M x N. Its forms with more parameters name their sizes
// as BLAS does.
bool is_leetgpus_form(const Setup& setup) {
  const Invocation& invocation = setup.kernel->invocation;
  return invocation.call.starts_with("solve(") && invocation.arguments.size() == 6;
}

}  // namespace

Sweep::Sweep(Worker& worker, const BackendTraits& backend, int index, const std::string& arch)
    : worker_(worker),
      choice_{backend.name, index, arch},
      site_{worker.open(choice_), worker.probe(backend).versions} {}

void Sweep::measure_ceilings() {
  try {
    site_.ceilings = worker_.measure_ceilings(choice_);
  } catch (const InputError& error) {
    spdlog::warn("the device's ceilings were not measured: {}", error.what());
    worker_.stop();
  }
}

std::string Sweep::identity(const Task& task, const Setup& setup) const {
  return unpack(to_record(make_result(task, setup, {Status::kSkipped}, {}, site_))).identity;
}

std::vector<Result> Sweep::run(Group group, const Protocol& protocol) {
  // Cases that are timed together all hold their workspace at once.
  constexpr std::size_t kMostTogether = 64;
  build_for_shapes({&group, 1});
  if (group.task.settings.sustained > 0 && protocol.gives_speeds() && !device().has_power_sensor &&
      !std::exchange(has_told_of_no_sensor_, true))
    spdlog::warn(
        "no energy or power sensor can be read on {}, so only the speed is measured; see `runner "
        "doctor`",
        device().name);
  for (Setup& setup : group.setups) {
    if (is_leetgpus_form(setup) && calls_inner_size_n(setup, group.task, protocol))
      setup.kernel = setup.kernel->with_inner_n.get();
  }
  Protocol unwatched = protocol;
  unwatched.watching = Watching::kOff;
  std::vector<Result> results;
  for (std::span<const Setup> rest = group.setups; !rest.empty();) {
    const std::size_t count = std::min(kMostTogether, rest.size());
    std::ranges::move(run_together(group.task, rest.first(count), unwatched),
                      std::back_inserter(results));
    rest = rest.subspan(count);
  }
  if (protocol.watching != Watching::kOff)
    add_access_reports(results, group.setups, protocol, choice_, worker_);
  for (std::size_t at = 0;
       protocol.gives_speeds() && protocol.watching == Watching::kOff && at < results.size();
       ++at) {
    if (!may_rely_on_lockstep(results[at], group.setups[at])) continue;
    Protocol watched = protocol;
    watched.watching = Watching::kChecks;
    add_access_reports({&results[at], 1}, {&group.setups[at], 1}, watched, choice_, worker_);
  }
  return results;
}

Status Sweep::status_of_one_launch(const Setup& setup, const Task& task, Protocol protocol) {
  protocol.is_brief = true;
  protocol.watching = Watching::kOff;
  return worker_.run_trial(choice_, task, protocol, {Entry::of(setup, task)}).front().status;
}

// One launch shows what a function means by N. If neither reading passes, LeetGPU's form keeps its
// own.
bool Sweep::calls_inner_size_n(const Setup& setup, const Task& task, const Protocol& protocol) {
  if (task.n == task.k || !setup.kernel->with_inner_n || !setup.refusal.empty()) return false;
  if (protocol.dry_run) return is_leetgpus_form(setup);
  const auto [known, is_new] = inner_n_.try_emplace(setup.kernel);
  if (!is_new) return known->second;
  const auto [m, n, k] = rounded_up({128, 256, 128}, setup.limits(), false);
  const Task probe{task.problem, task.dtype, m, n + (n == k ? k : 0), k, task.settings, task.seed};
  const auto passes = [&](const Kernel* reading) {
    Setup other = setup;
    other.kernel = reading;
    return status_of_one_launch(other, probe, protocol) == Status::kPass;
  };
  return known->second = passes(setup.kernel->with_inner_n.get()) ||
                         (is_leetgpus_form(setup) && !passes(setup.kernel));
}

// A function with no beta that is wrong at beta 0 may be right at beta 1, and the other way round.
// It is then skipped, unless it has shown that it is meant for this beta.
Outcome Sweep::unless_for_other_beta(Outcome outcome, Task task, const Setup& setup,
                                     const Protocol& protocol) {
  if (!setup.kernel->may_add_to_c() || protocol.dry_run) return outcome;
  const std::tuple meaning{setup.kernel, setup.params, task.settings.beta};
  if (outcome.status == Status::kPass) passed_at_beta_.insert(meaning);
  if (outcome.status != Status::kWrong || passed_at_beta_.contains(meaning)) return outcome;
  task.settings.beta = 1 - task.settings.beta;
  if (status_of_one_launch(setup, task, protocol) != Status::kPass) return outcome;
  if (task.settings.beta == 0)
    return {Status::kSkipped, refusal_of_scalars(setup.limits(), task.settings.alpha, 1)};
  return {.status = Status::kSkipped,
          .reason =
              "it computes C += A B, so it needs --beta 1; if it is meant for C = A B, it must "
              "clear C first",
          .cause = Cause::kUndecided};
}

Outcome Sweep::with_passing_flags(Outcome outcome, const Task& task, const Setup& setup,
                                  const Protocol& protocol) {
  if ((outcome.status == Status::kWrong || outcome.status == Status::kCrashed) &&
      setup.kernel->script.empty() && !is_leetgpus_form(setup) &&
      calls_inner_size_n(setup, task, protocol)) {
    outcome.passing_flags = shell_line({"--call", setup.kernel->with_inner_n->invocation.call});
    return outcome;
  }
  if (outcome.status != Status::kWrong || setup.kernel->invocation.call.empty()) return outcome;
  // One search serves all sizes.
  Settings told{.layout = task.settings.layout,
                .batch_count = std::min(task.settings.batch_count, 2)};
  for (const auto member : kSettingsOfMeaning) told.*member = task.settings.*member;
  const auto [found, is_new] = passing_flags_.try_emplace({setup.kernel, setup.params, told});
  if (is_new)
    found->second = passing_flags(task, setup, outcome, [&](const Task& other) {
      return status_of_one_launch(setup, other, protocol);
    });
  outcome.passing_flags = found->second;
  // One activation is near another, but it is not that one in a lower precision.
  if (!outcome.passing_flags.empty()) outcome.passing_precision.reset();
  return outcome;
}

std::vector<Result> Sweep::run_together(const Task& task, std::span<const Setup> setups,
                                        const Protocol& protocol) {
  std::vector<Entry> entries;
  std::optional<std::size_t> baseline_at;
  bool any_real_time = false;
  for (const Setup& setup : setups) {
    if (!setup.refusal.empty()) continue;
    if (setup.kernel->is_baseline()) baseline_at = entries.size();
    entries.push_back(Entry::of(setup, task));
    any_real_time = any_real_time || !device().emulated || setup.kernel->runs_on_host();
  }
  const Kernel* unlisted = catalogue_ != nullptr ? catalogue_->baseline_for(task) : nullptr;
  if (!baseline_at && unlisted != nullptr && any_real_time && protocol.gives_speeds()) {
    baseline_at = entries.size();
    entries.push_back(Entry::of({.kernel = unlisted, .module = unlisted->module}, task));
    entries.back().is_only_for_ratios = true;
  }

  const std::vector<Outcome> outcomes = worker_.run_trial(choice_, task, protocol, entries);
  const Outcome baseline = baseline_at ? outcomes[*baseline_at] : Outcome();
  std::vector<Result> results;
  auto outcome = outcomes.begin();
  for (const Setup& setup : setups) {
    const Status if_refused = setup.kernel->is_faulty() ? Status::kFailed : Status::kSkipped;
    const Outcome own =
        setup.refusal.empty()
            ? unless_for_other_beta(*outcome++, task, setup, protocol)
            : Outcome{.status = if_refused,
                      .reason = setup.refusal,
                      .cause = setup.kernel->fault.value_or(setup.cause_of_refusal)};
    results.push_back(
        make_result(task, setup, with_passing_flags(own, task, setup, protocol), baseline, site_));
  }
  return results;
}

}  // namespace gemmlab
