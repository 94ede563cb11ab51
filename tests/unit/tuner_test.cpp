#include "run/tuner.hpp"

#include <gmock/gmock.h>

namespace gemmlab {
namespace {

// Candidate i takes 1 + i / 50 ms. Number 6 draws the least. The first `subtly_wrong` fail only the
// full verdict.
Tuned tune_over(std::size_t candidates, std::size_t subtly_wrong, int& launches,
                Aim aim = Aim::kSpeed) {
  return tune(
      candidates, {}, aim, [&](const std::vector<std::size_t>& field, const Protocol& protocol) {
        std::vector<Result> results;
        for (const std::size_t index : field) {
          launches += protocol.fewest_launches();
          const bool fails = index < subtly_wrong && !protocol.screening;
          results.push_back(
              {.variant = protocol.screening ? "screened" : "checked",
               .params = {{"index", index}},
               .outcome = {
                   .status = fails ? Status::kWrong : Status::kPass,
                   .metrics = {.median_ms = 1 + static_cast<double>(index) / 50,
                               .energy_j = protocol.screening ? Measured()
                                                              : Measured(index == 6 ? 1 : 2)}}});
        }
        return results;
      });
}

TEST(Tuner, FindsTheBestForAFractionOfTheLaunches) {
  int launches = 0;
  const Tuned tuned = tune_over(120, 0, launches);
  EXPECT_EQ(tuned.results.at(0).params.at("index"), 0);
  EXPECT_LT(launches, 120 * Protocol{}.fewest_launches() / 4);
  for (const Result& result : tuned.results) EXPECT_EQ(result.variant, "checked");
}

TEST(Tuner, ASlowerCandidateCanWinOnEnergy) {
  int launches = 0;
  EXPECT_EQ(tune_over(120, 0, launches, Aim::kEnergy).results.at(0).params.at("index"), 6);
}

TEST(Tuner, LooksFurtherWhenTheFastestAreWrong) {
  int launches = 0;
  EXPECT_EQ(tune_over(120, 40, launches).results.at(0).params.at("index"), 40);
  EXPECT_FALSE(tune_over(10, 10, launches).has_winner);
}

}  // namespace
}  // namespace gemmlab
