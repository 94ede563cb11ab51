// The generated stack has the structure of DBCSR's.
#include <gmock/gmock.h>

#include "problems/stack/entries.hpp"

namespace gemmlab {
namespace {

TEST(StackEntries, ComeInRunsOf4To27WithALongLastOne) {
  const std::vector<StackEntry> entries =
      make_entries(made_valid({.problem = "stack", .settings = {}}));
  ASSERT_EQ(entries.size(), 30000);
  EXPECT_TRUE(std::ranges::is_sorted(entries, {}, &StackEntry::c));
  std::vector<int> runs(1875);
  for (const StackEntry& entry : entries) ++runs.at(entry.c);
  EXPECT_GT(runs.back(), 100);
  runs.pop_back();
  EXPECT_EQ(std::ranges::min(runs), 4);
  EXPECT_EQ(std::ranges::max(runs), 27);
  EXPECT_THAT(std::ranges::max(entries, {}, &StackEntry::a).a,
              testing::AllOf(testing::Gt(18700), testing::Lt(18750)));
}

TEST(StackEntries, APaddedSlotOf23x23Holds552Values) {
  EXPECT_EQ(pool_extent({.settings = {.padded = true}}, 1, 23, 23).pitch, 552);
  EXPECT_EQ(pool_extent({}, 1, 23, 23).pitch, 529);
}

}  // namespace
}  // namespace gemmlab
