// All that is known of one case. results/record.hpp turns it into the record that is stored.
#pragma once

#include "model/kernel.hpp"
#include "model/outcome.hpp"

namespace gemmlab {

struct Interval {
  double low = 0, high = 0;
};

struct Provenance {
  std::string time, host, slurm_job;
  Versions versions;
  std::string source, code_hash;
  BuildFlags flags = {};
};

// What a sharded sweep holds, in a form that does not grow with its number of cases.
struct SweepPlan {
  struct Step {
    std::string task;
    std::size_t kernels = 0;  // a place in `kernel_lists`
    std::string shard;
  };
  std::vector<std::vector<std::string>> kernel_lists;
  std::vector<Step> steps;
};

struct ShardMark {
  std::string sweep_id, shard;
  std::optional<SweepPlan> plan = {};  // in a shard's first result
};

struct Result {
  std::string variant;
  ParamValues params = {};
  Execution execution = Execution::kOwnLaunch;
  Task task = {};
  DeviceInfo device = {};
  Outcome outcome = {};
  std::optional<Interval> vs_vendor_interval = {};
  Fields ceilings = {};
  Provenance provenance = {};
  Invocation invocation = {};

  std::string repeat = {};             // from `check`: the command that repeats a failure
  std::optional<bool> would_run = {};  // from a dry run
  std::optional<ShardMark> shard = {};

  [[nodiscard]] bool is_emulated() const {
    return device.emulated && execution != Execution::kHost;
  }
  [[nodiscard]] bool passed() const { return outcome.status == Status::kPass; }
  [[nodiscard]] bool has_failed() const { return is_failure(outcome.status); }
};

}  // namespace gemmlab
