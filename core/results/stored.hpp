// Records that are read back from a file. Only what the commands use is unpacked, since 100,000
// whole JSON objects would take a gigabyte.
#pragma once

#include <map>

#include "results/record.hpp"
#include "support/files.hpp"

namespace gemmlab {

struct StoredRecord : Metrics {
  std::string text;  // all of it, on one line
  std::string variant, params, task, problem, dtype, dtype_of_c, settings, device, reason;
  std::string status_name;
  Status status = Status::kFailed;  // also for a status of a later release
  std::string identity;             // of the case, its code and its device
  std::string sweep, shard, source, code_hash;
  std::array<double, 3> sizes{};
  bool emulated = false, modelled = false, has_plan = false;
  bool is_own_baseline = false;  // its ratio to the baseline is 1, with no uncertainty
  Samples samples_ms;
  bool reads_c = false;  // its beta is not 0
  // These are 0 where there is none.
  double peak_gflops = 0, copy_gbs = 0;

  [[nodiscard]] bool has_failed() const { return is_failure(status); }
  [[nodiscard]] bool passed() const { return status == Status::kPass; }
  // Its cause may lie in the run, as in a short timeout or a full device, and not in the kernel.
  [[nodiscard]] bool may_change() const {
    return status == Status::kSkipped || status == Status::kTimeout;
  }
  [[nodiscard]] std::string kernel_name() const { return trimmed(variant + " " + params); }
  [[nodiscard]] std::string case_name() const { return kernel_name() + " at " + task; }
};

// Throws InputError if it is not a record of a schema that this release knows.
StoredRecord unpack(const Record& record);
// Takes JSON lines or a JSON array. A torn last line is left out, with a warning.
std::vector<StoredRecord> read_records(const fs::path& file);
std::vector<StoredRecord> read_records(const Strings& files);
// Without the records of a case's older code, and without skips and time-outs that were made good.
std::vector<StoredRecord> latest_of_each(std::vector<StoredRecord> records);

}  // namespace gemmlab
