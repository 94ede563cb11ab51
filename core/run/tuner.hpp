// Finds the best right candidate without timing and checking each one in full.
#pragma once

#include <functional>

#include "model/aim.hpp"
#include "model/protocol.hpp"
#include "model/result.hpp"

namespace gemmlab {

// Runs these candidates together, and gives a result for each.
using Measure =
    std::function<std::vector<Result>(const std::vector<std::size_t>& candidates, const Protocol&)>;

struct Tuned {
  // The finalists, the best first, and then those that failed or were skipped. Times from the
  // screening are left out, as those kernels have not had the whole verdict.
  std::vector<Result> results;
  bool has_winner = false;
};

Tuned tune(std::size_t candidates, const Protocol& full, Aim aim, const Measure& measure);

}  // namespace gemmlab
