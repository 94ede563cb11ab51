// One of several processes' share of a sweep.
#pragma once

#include "plan/cases.hpp"
#include "results/stored.hpp"

namespace gemmlab {

struct Shard {
  int index = 0, count = 1;

  // "I/N", or "slurm" for the job array's task and srun's.
  static Shard parse(const std::string& text);
  [[nodiscard]] std::string name() const {
    return std::to_string(index) + "/" + std::to_string(count);
  }
};

// Dealt by shape, so that a case stays with its baseline.
std::vector<Group> share_of(const std::vector<Group>& sweep, const Shard& shard);

// What the whole sweep holds, in a form that does not grow with its number of cases: each task
// names a list of kernels.
Json plan_of(const std::vector<Group>& sweep, int shards);
// The cases of the sweeps' plans that no record has, each with the shard that it belongs to.
Strings missing_cases(const std::vector<StoredRecord>& records);

}  // namespace gemmlab
