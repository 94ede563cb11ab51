// Records that are read back from a file. Only what the commands use is unpacked, since 100,000
// whole JSON objects would take a gigabyte.
#pragma once

#include <map>

#include "results/json_input.hpp"
#include "results/record.hpp"

namespace gemmlab {

struct StoredRecord : Metrics {
  std::string text;  // all of it, on one line
  std::string variant, params, task, problem, dtype, dtype_of_c, device, reason;
  Strings settings;            // the unusual ones as name=value, but for the count of a batch
  std::string date, versions;  // the second has a name, a tab and a version on each line
  std::string status_name;
  Status status = Status::kFailed;  // also for a status of a later release
  std::string identity;             // of the case, its code and its device
  std::string sweep, shard, source, code_hash;
  std::array<double, 3> sizes{};
  double batch_count = 1;
  bool emulated = false, modelled = false, has_plan = false;
  bool is_own_baseline = false;  // its ratio to the baseline is 1, with no uncertainty
  Samples samples_ms;
  bool reads_c = false;  // its beta is not 0
  // These are 0 where there is none.
  double peak_gflops = 0, copy_gbs = 0;
  double clock_mhz = 0, power_w = 0;  // of a sustained run

  [[nodiscard]] bool has_failed() const { return is_failure(status); }
  [[nodiscard]] bool passed() const { return status == Status::kPass; }
  // Its cause may lie in the run, as in a short timeout or a full device, and not in the kernel.
  [[nodiscard]] bool may_change() const {
    return status == Status::kSkipped || status == Status::kTimeout;
  }
  [[nodiscard]] std::string kernel_name() const { return trimmed(variant + " " + params); }
  [[nodiscard]] std::string case_name() const { return kernel_name() + " at " + task; }
};

// Throws InputError for a schema that this release does not know, and Json::exception for a field
// that is missing or has the wrong type.
StoredRecord unpack(const Record& record);
std::vector<StoredRecord> records_in(const JsonFile& file);
std::vector<StoredRecord> read_records(const Strings& files);
// Without the records of a case's older code, and without skips and time-outs that were made good.
// Their `text` is empty, which saves memory.
std::vector<StoredRecord> latest_records_in(const JsonFile& file);

}  // namespace gemmlab
