#include <gmock/gmock.h>

#include "inspect/main_loop.hpp"
#include "inspect/occupancy.hpp"

namespace gemmlab {
namespace {

Occupancy on(const char* arch, int registers, int shared_bytes, int threads) {
  MachineCode code;
  code.registers = registers;
  return occupancy_of(*find_arch(arch), code, threads, shared_bytes);
}

TEST(OccupancyRule, MatchesWhatClangReportsForGfx942) {
  for (const auto& [registers, waves] : std::map<int, int>{
           {64, 8}, {65, 7}, {72, 7}, {80, 6}, {96, 5}, {128, 4}, {168, 3}, {256, 2}, {257, 1}}) {
    EXPECT_EQ(on("gfx942", registers, 0, 256).waves_per_simd, waves) << registers;
  }
  EXPECT_EQ(on("gfx942", 32, 40'000, 256).blocks, 1);
  EXPECT_EQ(on("gfx942", 32, 40'000, 256).limited_by, "LDS");
}

TEST(OccupancyRule, CountsNvidiasReservedSharedMemory) {
  EXPECT_EQ(on("sm_90", 32, 113 * 1024, 128).blocks, 2);
  EXPECT_EQ(on("sm_90", 32, 114 * 1024, 128).blocks, 1);
  EXPECT_EQ(on("sm_90", 33, 0, 1024).limited_by, "registers");
}

TEST(MainLoop, IsTheInnerOneThatMultipliesEvenWithAWaitOutOfLine) {
  const auto plain = [](const char* opcode) { return Instruction{"", opcode, {}}; };
  const auto branch = [](std::size_t to, bool conditional) {
    return Instruction{"", "BRA", {}, to, conditional};
  };
  const std::vector<Instruction> code{
      plain("MOV"),    plain("LDS"),
      branch(9, true), plain("DMMA"),
      branch(1, true),  // the loop over k
      plain("DFMA"),   plain("STG"),
      branch(0, true), {"", "EXIT", {}, {}, false},  // the loop over tiles
      plain("SYNCS"),  branch(9, true),
      branch(3, false)};
  EXPECT_THAT(find_main_loop(code), testing::ElementsAre(1, 2, 3, 4, 9, 10, 11));
  EXPECT_THAT(find_main_loop({plain("DFMA"), plain("EXIT")}), testing::IsEmpty());
}

}  // namespace
}  // namespace gemmlab
