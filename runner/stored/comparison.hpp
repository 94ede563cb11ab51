// What `runner compare` finds in two files of one kind.
#pragma once

#include <optional>

#include "model/aim.hpp"
#include "results/json_input.hpp"

namespace runner {

struct Comparing {
  std::optional<double> threshold;  // a share, if one was given
  gemmlab::Aim aim = gemmlab::Aim::kSpeed;
  bool verdict_only = false;
};

// Each gives a row for each case, with its `verdict`, which is `new` or `missing` if only one file
// has it.
std::vector<gemmlab::Json> compare_records(gemmlab::JsonFile before, gemmlab::JsonFile after,
                                           const Comparing& how);
std::vector<gemmlab::Json> compare_inspections(const gemmlab::JsonFile& before,
                                               const gemmlab::JsonFile& after,
                                               const Comparing& how);

}  // namespace runner
