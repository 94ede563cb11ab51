#include "measure/examination.hpp"

#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "measure/diagnosis.hpp"
#include "support/stopwatch.hpp"

namespace gemmlab {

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
  WrongResult wrong{when + ": " + (finding.fault.empty() ? sample.fault : finding.fault),
                    finding.errors, workload.clues([&] { entrant.launcher->relaunch(); }),
                    sample.draw};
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
        0};
  }
  throw wrong;
}

}  // namespace gemmlab
