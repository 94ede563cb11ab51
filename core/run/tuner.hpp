// Finds the fastest right candidate without timing and checking each one in full.
#pragma once

#include <functional>

#include "measure/trial.hpp"
#include "results/record.hpp"

namespace gemmlab {

// Runs these candidates together, and gives a record for each.
using Measure =
    std::function<std::vector<Record>(const std::vector<std::size_t>& candidates, const Protocol&)>;

struct Tuned {
  // The finalists, the fastest first, and then those that failed or were skipped. Times from the
  // screening are left out, as those kernels have not had the whole verdict.
  std::vector<Record> records;
  bool has_winner = false;
};

Tuned tune(std::size_t candidates, const Protocol& full, const Measure& measure);

}  // namespace gemmlab
