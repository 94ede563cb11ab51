// A shard is the share of a sweep that one of several processes runs.
#pragma once

#include "model/case.hpp"
#include "model/result.hpp"

namespace gemmlab {

struct Shard {
  int index = 0, count = 1;

  // "I/N", or "slurm" for the job array's task and srun's.
  static Shard parse(const std::string& text);
  [[nodiscard]] std::string name() const {
    return std::to_string(index) + "/" + std::to_string(count);
  }
};

// Returns the groups of one shard. All groups of a shape go to the same shard, so that a case stays
// with its baseline.
std::vector<Group> share_of(const std::vector<Group>& sweep, const Shard& shard);

SweepPlan plan_of(const std::vector<Group>& sweep, int shards);

}  // namespace gemmlab
