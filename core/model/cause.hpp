// Why a case did not pass, as one word that a script can test. docs/records.md explains each.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace gemmlab {

enum class Cause : std::uint8_t {
  kUsual,  // the one that goes with its status
  kCompileError,
  kNotAProduct,
  kRuntimeError,
  kCrash,
  kTimeout,
  kWrongValues,
  kLowerPrecision,
  kOutOfBounds,
  kRace,
  kUndefinedBehaviour,
  kSideEffect,
  kStaleResult,
  kUntimedWork,
  kUnsupported,
  kTooLarge,
  kGuessedLaunch,
  kUndecided,
  kNotRun
};

inline std::string name_of(Cause cause) {
  return std::array{"",
                    "compile_error",
                    "not_a_product",
                    "runtime_error",
                    "crash",
                    "timeout",
                    "wrong_values",
                    "lower_precision",
                    "out_of_bounds",
                    "race",
                    "undefined_behaviour",
                    "side_effect",
                    "stale_result",
                    "untimed_work",
                    "unsupported",
                    "too_large",
                    "guessed_launch",
                    "undecided",
                    "not_run"}[static_cast<int>(cause)];
}

}  // namespace gemmlab
