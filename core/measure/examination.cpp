#include "measure/examination.hpp"

#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "measure/diagnosis.hpp"
#include "support/stopwatch.hpp"

namespace gemmlab {
namespace {

Cause cause_of(const Finding& finding, const Launcher::Sample& sample, const Workload& workload) {
  if (!std::ranges::all_of(workload.matrices(), &GuardedMatrix::guards_hold))
    return Cause::kOutOfBounds;
  if (!sample.fault.empty()) return sample.cause;
  if (finding.errors == 0) return Cause::kSideEffect;  // no value is wrong, so an input has changed
  return sample.repeats_an_answer ? Cause::kStaleResult : finding.cause;
}

}  // namespace

Suspect scan(Workload& workload, Entrant& entrant) {
  const Stopwatch stopwatch;
  const Suspect suspect = workload.scan();
  entrant.checking_seconds += stopwatch.seconds();
  return suspect;
}

void inspect(Workload& workload, Entrant& entrant, const Launcher::Sample& sample,
             const std::string& when, bool is_examined) {
  constexpr double kUnusualFactor = 1.5;
  const Suspect suspect = scan(workload, entrant);
  const bool is_usual = suspect.error <= kUnusualFactor * entrant.usual_error;
  if (is_examined || !is_usual || !sample.fault.empty())
    examine(workload, entrant, sample, when, suspect);
}

Finding examine(Workload& workload, Entrant& entrant, const Launcher::Sample& sample,
                const std::string& when, const Suspect& suspect) {
  const Stopwatch stopwatch;
  Finding finding = workload.examine(suspect);
  entrant.checking_seconds += stopwatch.seconds();
  if (finding.fault.empty() && sample.fault.empty()) {
    if (std::isfinite(suspect.error))
      entrant.usual_error = std::max(entrant.usual_error, suspect.error);
    return finding;
  }
  const Cause cause = cause_of(finding, sample, workload);
  WrongResult wrong{when + ": " + (finding.fault.empty() ? sample.fault : finding.fault),
                    finding.errors, workload.clues([&] { entrant.launcher->relaunch(); }),
                    sample.draw, cause};
  if (!finding.fault.empty() && sample.repeats_an_answer)
    wrong.reason += "; C holds the answer to an earlier launch's inputs";
  workload.repair();
  if (!sample.is_fenced && ignores_its_stream(*entrant.launcher, workload)) {
    throw WrongResult{
        "C is right only if the whole device is waited for, so part of the work is on another "
        "stream, which the timer does not see; launch on the given stream, or fork from it and "
        "join it with events (" +
            wrong.reason + ")",
        finding.errors,
        {},
        0,
        Cause::kUntimedWork};
  }
  throw wrong;
}

}  // namespace gemmlab
