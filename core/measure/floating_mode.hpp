// The thread's floating-point mode: its rounding, its precision, its traps, and whether it flushes
// subnormals. What a kernel leaves there would spoil the checks, and the next kernel.
#pragma once

#include <cfenv>
#include <cstring>

namespace gemmlab {

// Returns whether the mode was another than the usual one.
inline bool reset_floating_mode() {
  femode_t found{};
  femode_t usual{};
  fegetmode(&found);
  // A mode may hold the flags of past exceptions too, so both are read with those cleared.
  std::fesetenv(FE_DFL_ENV);
  fegetmode(&usual);
  fesetmode(&found);
  fegetmode(&found);
  std::fesetenv(FE_DFL_ENV);
  return std::memcmp(&found, &usual, sizeof usual) != 0;
}

}  // namespace gemmlab
