#include "run/sweep.hpp"

#include <spdlog/spdlog.h>

#include "plan/modules.hpp"
#include "results/stored.hpp"
#include "run/watching.hpp"
#include "support/errors.hpp"

namespace gemmlab {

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
  return results;
}

std::vector<Result> Sweep::run_together(const Task& task, std::span<const Setup> setups,
                                        const Protocol& protocol) {
  std::vector<Entry> entries;
  std::optional<std::size_t> baseline_at;
  bool any_real_time = false;
  for (const Setup& setup : setups) {
    if (!setup.refusal.empty()) continue;
    if (setup.kernel->is_baseline()) baseline_at = entries.size();
    entries.push_back(Entry::of(setup));
    any_real_time = any_real_time || !device().emulated || setup.kernel->runs_on_host();
  }
  const Kernel* unlisted = catalogue_ != nullptr ? catalogue_->baseline_for(task) : nullptr;
  if (!baseline_at && unlisted != nullptr && any_real_time && protocol.gives_speeds()) {
    baseline_at = entries.size();
    entries.push_back(Entry::of({.kernel = unlisted, .module = unlisted->module}));
  }

  const std::vector<Outcome> outcomes = worker_.run_trial(choice_, task, protocol, entries);
  const Samples baseline = baseline_at ? outcomes[*baseline_at].samples_ms : Samples{};
  std::vector<Result> results;
  auto outcome = outcomes.begin();
  for (const Setup& setup : setups) {
    results.push_back(make_result(
        task, setup, setup.refusal.empty() ? *outcome++ : Outcome{Status::kSkipped, setup.refusal},
        baseline, site_));
  }
  return results;
}

}  // namespace gemmlab
