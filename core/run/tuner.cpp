#include "run/tuner.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace gemmlab {
namespace {

// A heat is a round of screening, in which candidates are timed briefly and the slow ones dropped.
struct Heat {
  int launches;
  double most_behind;  // a kept candidate's time is at most this times the fastest's
  std::size_t fewest_kept, most_kept;
};

// One launch is enough to drop the plainly slow candidates, and five to choose the finalists.
constexpr std::array<Heat, 2> kHeatsForSpeed{{{1, 1.15, 8, 24}, {5, 1.03, 2, 4}}};
// Energy takes seconds to measure, so these heats go by time too. A slower kernel may draw less.
constexpr std::array<Heat, 2> kHeatsForEnergy{{{1, 1.5, 8, 24}, {5, 1.3, 4, 8}}};

}  // namespace

Tuned tune(std::size_t candidates, const Protocol& full, Aim aim, const Measure& measure) {
  const auto& [first_heat, second_heat] = aim == Aim::kEnergy ? kHeatsForEnergy : kHeatsForSpeed;
  std::vector<Result> dropped;
  std::vector<Result> latest(candidates);
  std::set<std::size_t> out;
  std::vector<std::size_t> remaining(candidates);
  std::iota(remaining.begin(), remaining.end(), 0);
  const auto time_of = [&](std::size_t candidate) {
    return latest[candidate].outcome.metrics.median_ms;
  };

  // Returns those that pass, the fastest first.
  const auto race = [&](std::vector<std::size_t> field, const Protocol& protocol) {
    const std::vector<Result> results = measure(field, protocol);
    for (std::size_t i = 0; i < field.size(); ++i) {
      latest[field[i]] = results.at(i);
      if (results[i].passed()) continue;
      out.insert(field[i]);
      dropped.push_back(results[i]);
    }
    const auto is_out = [&](std::size_t candidate) { return out.contains(candidate); };
    std::erase_if(field, is_out);
    std::erase_if(remaining, is_out);
    std::ranges::sort(field, {}, time_of);
    return field;
  };
  const auto screening = [&](const Heat& heat) {
    return Protocol{
        .repetitions = heat.launches, .warmup = 0, .timeout = full.timeout, .screening = true};
  };
  const auto leaders = [&](std::vector<std::size_t> field, const Heat& heat) {
    std::ranges::sort(field, {}, time_of);
    std::size_t kept = std::min(heat.fewest_kept, field.size());
    while (kept < std::min(heat.most_kept, field.size()) &&
           time_of(field[kept]) <= heat.most_behind * time_of(field[0]))
      ++kept;
    field.resize(kept);
    return field;
  };

  race(remaining, screening(first_heat));
  // A finalist that fails may have pushed out a right one, so the choice is then made again.
  std::vector<std::size_t> finalists;
  for (std::size_t before = 0; !remaining.empty() && before != remaining.size();) {
    before = remaining.size();
    finalists = race(
        leaders(race(leaders(remaining, first_heat), screening(second_heat)), second_heat), full);
  }
  if (aim == Aim::kEnergy) {
    std::ranges::stable_sort(finalists, {}, [&](std::size_t finalist) {
      const Measured joules = latest[finalist].outcome.metrics.energy_j;
      return joules.is_known() ? double{joules} : INFINITY;
    });
  }
  Tuned tuned{{}, !finalists.empty()};
  for (const std::size_t finalist : finalists) tuned.results.push_back(latest[finalist]);
  tuned.results.insert(tuned.results.end(), dropped.begin(), dropped.end());
  return tuned;
}

}  // namespace gemmlab
