// What a trial finds out about one case.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "model/accesses.hpp"
#include "model/cause.hpp"
#include "model/device_info.hpp"
#include "model/metrics.hpp"
#include "model/precision.hpp"
#include "model/sensors.hpp"

namespace gemmlab {

enum class Status : std::uint8_t { kPass, kWrong, kFailed, kCrashed, kTimeout, kSkipped };

inline constexpr std::array kStatusNames{"pass",    "wrong",   "failed",
                                         "crashed", "timeout", "skipped"};

inline std::string name_of(Status status) { return kStatusNames[static_cast<int>(status)]; }
inline bool is_failure(Status status) {
  return status != Status::kPass && status != Status::kSkipped;
}

using Samples = std::vector<double>;

// The entry with the largest error: what it should be, and what it is.
struct WorstEntry {
  double expected = 0, got = 0;
};

// These figures cover only the entries that were compared one by one.
struct Accuracy {
  double error_rms = 0;
  double error_max_units = 0;  // the largest error, in units of u |A||B|
  WorstEntry worst = {};
  double bits = 0;  // the size of the entries over that of their errors, as a power of two
};

// The clock with which a sample is taken.
enum class Timing : std::uint8_t { kStreamEvents, kDefaultStreamEvents, kHostClock };

inline std::string name_of(Timing timing) {
  return std::array{"stream_events", "default_stream_events",
                    "host_clock"}[static_cast<int>(timing)];
}

// Why a result holds NaN or infinity.
enum class NotFinite : std::uint8_t { kUnexplained, kStrayRead, kOverflow };

// What a wrong gemm shows of how it was launched.
struct Clues {
  std::size_t unwritten = 0;                          // entries of C
  std::size_t written_rows = 0, written_columns = 0;  // up to the last that has a written entry
  std::optional<GemmLayout> fitting_layout = {};      // in which the written entries are right
  NotFinite not_finite = NotFinite::kUnexplained;
  bool looks_activated = false;  // no entry is lower than a named activation can give
};

struct Outcome {
  Status status = Status::kFailed;  // so that nothing passes by default
  std::string reason = {};
  Samples samples_ms = {};
  Metrics metrics = {};
  std::optional<WorstEntry> worst_entry = {};
  std::string cycle_counter = {};  // if cycles were counted
  bool is_modelled = false;
  Sensors sensors = {};
  double paused_ms = 0;  // the median of its paused launches, if its samples are sustained ones
  std::optional<Fields> reported = {};  // by the variant
  std::vector<KernelUse> kernels = {};  // that its launch queues, if they could be listed
  std::string arch = {};                // that ran it, if it got so far
  std::optional<Timing> timing = {};
  std::optional<Clues> clues = {};
  std::optional<Precision> passing_precision = {};  // for a kernel whose fault is lost digits
  std::string passing_flags = {};  // with which a wrong kernel gets the exact data right
  std::optional<AccessReport> accesses = {};
  std::uint64_t draw = 0;  // of the inputs on which it was wrong, if they were not the seed's own
  std::vector<std::string> warnings = {};  // about a case that passed
  bool has_own_threads = false;            // so it cannot be compared with the vendor's library
  Cause cause = Cause::kUsual;

  [[nodiscard]] Cause likeliest_cause() const;
  // It failed, and is skipped because gemmlab cannot be sure that the kernel is at fault.
  [[nodiscard]] bool is_excused() const {
    return cause == Cause::kGuessedLaunch || cause == Cause::kUndecided;
  }

  void note(const Accuracy& accuracy) {
    metrics.add({.accuracy_bits = std::round(accuracy.bits * 10) / 10,
                 .error_rms = accuracy.error_rms,
                 .error_max_units = accuracy.error_max_units});
    worst_entry = accuracy.worst;
  }
};

}  // namespace gemmlab
