#include "run/scoring.hpp"

#include <ctime>
#include <numeric>

#include "measure/statistics.hpp"
#include "problems/problem.hpp"
#include "run/advice.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
  return text.data();
}

// Of one launch. Only a sustained run keeps the card busy for long enough to tell.
Measured joules_of(const Outcome& outcome) {
  if (outcome.paused_ms == 0 || !outcome.sensors.power_w.is_known()) return {};
  const Samples& samples = outcome.samples_ms;
  return outcome.sensors.power_w * std::reduce(samples.begin(), samples.end()) /
         static_cast<double>(samples.size()) / 1e3;
}

void add_speed(Result& result, Role role, const Outcome& of_baseline) {
  const Samples& baseline = of_baseline.samples_ms;
  const Samples& samples = result.outcome.samples_ms;
  Metrics& metrics = result.outcome.metrics;
  metrics.add({.median_ms = median(samples), .spread = spread(samples)});
  if (result.is_emulated()) return;
  const Problem& problem = problem_named(result.task.problem);
  if (result.outcome.paused_ms > 0)
    metrics.vs_paused = result.outcome.paused_ms / metrics.median_ms;
  metrics.energy_j = joules_of(result.outcome);
  if (const double work = problem.operations(result.task); work > 0) {
    metrics.gflops = work / metrics.median_ms / 1e6;
    if (metrics.energy_j > 0) metrics.gflop_per_joule = work / metrics.energy_j / 1e9;
  }
  if (const double bytes = problem.bytes_moved(result.task); bytes > 0)
    metrics.gbs = bytes / metrics.median_ms / 1e6;
  if (baseline.empty() || result.outcome.has_own_threads) return;
  metrics.vs_vendor = median(baseline) / metrics.median_ms;
  if (const Measured joules = joules_of(of_baseline); joules > 0 && metrics.energy_j > 0)
    metrics.efficiency_vs_vendor = joules / metrics.energy_j;
  if (role == Role::kBaseline) {
    result.vs_vendor_interval = Interval{1, 1};
  } else if (std::min(baseline.size(), samples.size()) >= kFewestForInterval) {
    result.vs_vendor_interval = ratio_interval(baseline, samples);
  }
}

}  // namespace

Result make_result(const Task& task, const Setup& setup, Outcome outcome, const Outcome& baseline,
                   const Site& site) {
  const Kernel& kernel = *setup.kernel;
  if (is_failure(outcome.status) && !kernel.is_faulty())
    outcome = with_advice(std::move(outcome), task, setup);
  Result result{kernel.name, setup.params, kernel.execution, task, site.device, std::move(outcome)};
  // Host code emulates no GPU, so its architecture is that of the processor.
  if (site.device.emulated && kernel.runs_on_host())
    result.device.arch = result.outcome.arch = processor_arch();
  // Speeds are given only here, so this test is what keeps a failed case from having one.
  if (result.passed() && !result.outcome.samples_ms.empty())
    add_speed(result, kernel.role, baseline);
  if (!result.is_emulated()) result.ceilings = site.ceilings;
  result.provenance = {
      utc_now(),
      host_name(),
      environment("SLURM_JOB_ID"),
      site.versions,
      kernel.file,
      setup.module.code_hash.empty() ? kernel.module.code_hash : setup.module.code_hash,
      kernel.spec.flags};
  std::ranges::copy(kernel.libraries, std::back_inserter(result.provenance.versions.libraries));
  result.invocation = kernel.invocation;
  return result;
}

}  // namespace gemmlab
