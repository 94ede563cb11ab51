// The checks of a launch that has just ended. `when` names that launch in a failure's message.
#pragma once

#include "measure/entrant.hpp"

namespace gemmlab {

struct WrongResult {
  std::string reason;
  std::size_t errors;
  std::optional<Clues> clues;
  std::uint64_t draw;
  Cause cause;
};

Suspect scan(Workload& workload, Entrant& entrant);

// The full check. It throws a WrongResult.
Finding examine(Workload& workload, Entrant& entrant, const Launcher::Sample& sample,
                const std::string& when, const Suspect& suspect = {});

// The quick check. A launch gets the full one if its scan finds a larger error than the kernel's
// right results have had.
void inspect(Workload& workload, Entrant& entrant, const Launcher::Sample& sample,
             const std::string& when, bool is_examined = false);

}  // namespace gemmlab
