#include "run/tuner.hpp"

#include <gmock/gmock.h>

namespace gemmlab {
namespace {

// Candidate i takes 1 + i / 50 ms. The first `subtly_wrong` fail only the full verdict.
Tuned tune_over(std::size_t candidates, std::size_t subtly_wrong, int& launches) {
  return tune(candidates, {}, [&](const std::vector<std::size_t>& field, const Protocol& protocol) {
    std::vector<Record> records;
    for (const std::size_t index : field) {
      launches += protocol.fewest_launches();
      const bool fails = index < subtly_wrong && !protocol.screening;
      records.push_back({{"index", index},
                         {"screened", protocol.screening},
                         {"status", fails ? "wrong" : "pass"},
                         {"median_ms", 1 + static_cast<double>(index) / 50}});
    }
    return records;
  });
}

TEST(Tuner, FindsTheBestForAFractionOfTheLaunches) {
  int launches = 0;
  const Tuned tuned = tune_over(120, 0, launches);
  EXPECT_EQ(tuned.records.at(0)["index"], 0);
  EXPECT_LT(launches, 120 * Protocol{}.fewest_launches() / 4);
  for (const Record& record : tuned.records) EXPECT_EQ(record["screened"], false);
}

TEST(Tuner, LooksFurtherWhenTheFastestAreWrong) {
  int launches = 0;
  EXPECT_EQ(tune_over(120, 40, launches).records.at(0)["index"], 40);
  EXPECT_FALSE(tune_over(10, 10, launches).has_winner);
}

}  // namespace
}  // namespace gemmlab
