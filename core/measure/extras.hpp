// The fields that a trial's findings and counts add to a record.
#pragma once

#include <algorithm>

#include "check/verdict.hpp"
#include "support/json.hpp"

namespace gemmlab {

inline Json fields_of(const Finding& finding) {
  return {{"errors", finding.errors},
          {"error_rms", finding.error_rms},
          {"error_max_units", finding.error_max_units},
          {"worst_entry", {{"expected", finding.worst_expected}, {"got", finding.worst_got}}}};
}

// Those of the launch with the median total, so that the two counts belong together.
inline Json fields_of(std::vector<Cycles> launches) {
  std::ranges::sort(launches, {}, &Cycles::total);
  const Cycles& middle = launches[launches.size() / 2];
  Json fields{{"cycles_core", middle.core},
              {"cycles_total", middle.total},
              {"cycle_counter", middle.counter},
              {"modelled", middle.modelled}};
  if (middle.modelled) fields["fpu_use"] = middle.fpu_use;
  return fields;
}

}  // namespace gemmlab
