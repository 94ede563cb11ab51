// What a trial finds out about one case.
#pragma once

#include <array>
#include <optional>

#include "model/device_info.hpp"

namespace gemmlab {

enum class Status : std::uint8_t { kPass, kWrong, kFailed, kCrashed, kTimeout, kSkipped };

inline constexpr std::array kStatusNames{"pass",    "wrong",   "failed",
                                         "crashed", "timeout", "skipped"};

inline std::string name_of(Status status) { return kStatusNames[static_cast<int>(status)]; }
inline bool is_failure(Status status) {
  return status != Status::kPass && status != Status::kSkipped;
}

using Samples = std::vector<double>;

// Over the entries that were compared one by one.
struct Accuracy {
  double error_rms = 0;
  double error_max_units = 0;  // the largest error, in units of u |A||B|
  // Of the entry with the largest error: what it should be, and what it is.
  double worst_expected = 0, worst_got = 0;
};

// Figures that need no kernel.
struct Transfers {
  double copy_in_ms = 0, copy_in_gbs = 0;  // the inputs, from page-locked host memory
  std::optional<double> device_copy_gbs = {};
};

struct Outcome {
  Status status = Status::kFailed;  // so that nothing passes by default
  std::string reason = {};
  Samples samples_ms = {};
  std::optional<std::size_t> errors = {};  // wrong rows, or in a stack wrong blocks
  std::optional<Accuracy> accuracy = {};
  std::optional<double> checksum = {}, check_seconds = {};
  std::optional<Cycles> cycles = {};
  std::optional<Transfers> transfers = {};
  Fields telemetry = {};
  std::optional<Fields> reported = {};  // by the variant
  std::vector<KernelUse> kernels = {};  // that its launch queues, if they could be listed
  std::string arch = {};                // that ran it, if it got so far
};

}  // namespace gemmlab
