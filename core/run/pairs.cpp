#include "run/pairs.hpp"

#include <array>
#include <cstdint>
#include <set>

namespace gemmlab {
namespace {

using ValuePair =
    std::array<std::size_t, 4>;  // a factor and its value, and then a later factor and its

constexpr std::size_t kOpen = SIZE_MAX;

std::vector<ValuePair> pairs_in(const Combination& row) {
  std::vector<ValuePair> pairs;
  for (std::size_t second = 0; second < row.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first)
      pairs.push_back({first, row[first], second, row[second]});
  }
  return pairs;
}

std::set<ValuePair> all_pairs(const std::vector<std::size_t>& counts) {
  std::set<ValuePair> pairs;
  for (const auto& [first, firsts, second, seconds] : pairs_in(counts)) {
    for (std::size_t both = 0; both < firsts * seconds; ++both)
      pairs.insert({first, both / seconds, second, both % seconds});
  }
  return pairs;
}

}  // namespace

// Each row starts from a pair that is missing, and takes the values that add the most others.
std::vector<Combination> covering_pairs(const std::vector<std::size_t>& counts) {
  std::vector<Combination> rows;
  for (std::set<ValuePair> missing = all_pairs(counts); !missing.empty();) {
    Combination row(counts.size(), kOpen);
    const ValuePair start = *missing.begin();
    row[start[0]] = start[1];
    row[start[2]] = start[3];
    for (std::size_t factor = 0; factor < row.size(); ++factor) {
      if (row[factor] != kOpen) continue;
      std::size_t best = 0;
      std::size_t most = 0;
      for (row[factor] = 0; row[factor] < counts[factor]; ++row[factor]) {
        std::size_t added = 0;
        for (const ValuePair& pair : pairs_in(row)) added += missing.count(pair);
        if (added <= most) continue;
        most = added;
        best = row[factor];
      }
      row[factor] = best;
    }
    for (const ValuePair& pair : pairs_in(row)) missing.erase(pair);
    rows.push_back(row);
  }
  return rows;
}

}  // namespace gemmlab
