// The `sweep` field of a shard's records, by which `merge` knows what is missing.
#pragma once

#include "results/stored.hpp"

namespace gemmlab {

std::string id_of(const SweepPlan& plan);
Json sweep_field(const ShardMark& mark);
// The cases of the sweeps' plans that no record has, each with the shard that it belongs to.
Strings missing_cases(const std::vector<StoredRecord>& records);

}  // namespace gemmlab
