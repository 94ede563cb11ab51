#include "run/pairs.hpp"

#include <gmock/gmock.h>

#include <set>

#include "support/random.hpp"

namespace gemmlab {
namespace {

TEST(CoveringPairs, HoldEveryPairOfValuesInFewRows) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const RandomField random(seed);
    std::vector<std::size_t> counts(2 + random.below(5, 0));
    for (std::size_t at = 0; at < counts.size(); ++at) counts[at] = 1 + random.below(7, at + 1);
    const std::vector<Combination> rows = covering_pairs(counts);
    std::size_t most_pairs = 0;
    for (std::size_t second = 1; second < counts.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        std::set<std::pair<std::size_t, std::size_t>> pairs;
        for (const Combination& row : rows) pairs.emplace(row[first], row[second]);
        EXPECT_EQ(pairs.size(), counts[first] * counts[second]) << seed;
        most_pairs = std::max(most_pairs, pairs.size());
      }
    }
    EXPECT_LE(rows.size(), 2 * most_pairs) << seed;
  }
}

}  // namespace
}  // namespace gemmlab
