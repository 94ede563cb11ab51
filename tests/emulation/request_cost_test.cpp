// The rules by which a request costs sectors, or cycles of the banks.
#include "backends/cpu/watch/request_cost.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace gemmlab::cpu {
namespace {

// Lane l takes element element_of(l) of an array of values that are `bytes` wide.
Request request_of(int lanes, unsigned bytes, const std::function<int(int)>& element_of,
                   bool writes = false) {
  Request request{{}, UINT64_MAX >> (64 - lanes), bytes, writes};
  for (int lane = 0; lane < lanes; ++lane)
    request.addresses.at(lane) = 4096 + Address{bytes} * element_of(lane);
  return request;
}

std::uint64_t cycles_on(const char* arch, unsigned bytes, const std::function<int(int)>& element_of,
                        bool writes = false) {
  const Arch& gpu = *find_arch(arch);
  return shared_cost(request_of(gpu.wave, bytes, element_of, writes), gpu).cost;
}

int own_lane(int lane) { return lane; }

TEST(RequestCost, SectorsAreTheAlignedPiecesThatAreTouched) {
  EXPECT_EQ(global_cost(request_of(32, 4, own_lane)).cost, 4);
  EXPECT_EQ(global_cost(request_of(32, 4, [](int lane) { return lane + 1; })).cost, 5);
  EXPECT_EQ(global_cost(request_of(32, 16, own_lane)).cost, 16);
  EXPECT_EQ(global_cost(request_of(32, 8, [](int) { return 3; })).cost, 1);
  const Requests strided = global_cost(request_of(64, 4, [](int lane) { return 100 * lane; }));
  EXPECT_EQ(strided.cost, 64);
  EXPECT_EQ(strided.least_cost, 8);
  EXPECT_EQ(strided.worst_stride, 400);
}

TEST(RequestCost, AWordIsSharedAndABankIsNot) {
  EXPECT_EQ(cycles_on("sm_90", 4, own_lane), 1);
  EXPECT_EQ(cycles_on("sm_90", 4, [](int) { return 7; }), 1);
  EXPECT_EQ(cycles_on("sm_90", 2, own_lane), 1);
  EXPECT_EQ(cycles_on("sm_90", 4, [](int lane) { return 2 * lane; }), 2);
  EXPECT_EQ(cycles_on("sm_90", 4, [](int lane) { return 32 * lane; }), 32);
  EXPECT_EQ(cycles_on("sm_90", 4, [](int lane) { return 33 * lane; }), 1);
}

TEST(RequestCost, NvidiaServesWideValuesInPhasesAndJoinsThoseOfPairs) {
  EXPECT_EQ(cycles_on("sm_90", 8, own_lane), 2);
  EXPECT_EQ(cycles_on("sm_90", 16, own_lane), 4);
  EXPECT_EQ(cycles_on("sm_90", 16, [](int lane) { return lane % 8; }), 4);
  EXPECT_EQ(cycles_on("sm_90", 8, [](int lane) { return lane / 2; }), 1);
  EXPECT_EQ(cycles_on("sm_90", 16, [](int lane) { return lane / 4 * 2 + lane % 2; }), 2);
  EXPECT_EQ(cycles_on("sm_90", 8, [](int lane) { return 16 * lane; }), 32);
}

// As ncu counts them on an H100.
TEST(RequestCost, NvidiaJoinsEachHalfOfAWarpByItselfAndOnlyWithoutAConflict) {
  EXPECT_EQ(cycles_on("sm_90", 16, [](int lane) { return lane < 16 ? lane / 2 : lane; }), 3);
  const auto two_kinds = [](int lane) { return lane < 16 ? lane / 2 : lane / 4 * 2 + lane % 2; };
  EXPECT_EQ(cycles_on("sm_90", 16, two_kinds), 2);
  EXPECT_EQ(cycles_on("sm_90", 16, [](int lane) { return lane / 2 * 2; }), 4);
  EXPECT_EQ(cycles_on("sm_90", 8, [](int lane) { return lane / 2; }, true), 2);
}

TEST(RequestCost, AmdGroupsTheLanesOfAWideReadOtherwiseThanThoseOfAWrite) {
  EXPECT_EQ(cycles_on("gfx942", 4, own_lane), 2);
  EXPECT_EQ(cycles_on("gfx942", 16, own_lane), 8);
  // Lanes 0-3 and 20-23 now use the same banks, and no eight neighbours do.
  const auto turned = [](int lane) { return lane ^ (lane & 16) >> 2; };
  EXPECT_EQ(cycles_on("gfx942", 16, turned, true), 8);
  EXPECT_EQ(cycles_on("gfx942", 16, turned), 16);
}

}  // namespace
}  // namespace gemmlab::cpu
