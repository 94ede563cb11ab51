// Barriers, shuffles, atomics and copies keep their meaning on the cpu backend.
#include <gmock/gmock.h>
#include <hip/hip_bf16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>

#include <gemmlab/instructions/async_copy.hpp>
#include <gemmlab/runtime.hpp>

#include "backends/cpu/runtime.hpp"
#include "backends/gpu/spin.hpp"

namespace gemmlab {
namespace {

class KernelLanguage : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { cpu::stand_in_for(*find_arch(GetParam())); }
  static int wave() { return find_arch(GetParam())->wave; }
};

__global__ void sum_thread_numbers(int* total) {
  __shared__ int of_wave[32];
  int value = static_cast<int>(threadIdx.x);
  for (int offset = warpSize / 2; offset > 0; offset /= 2) value += __shfl_down(value, offset);
  if (threadIdx.x % warpSize == 0) of_wave[threadIdx.x / warpSize] = value;
  __syncthreads();
  if (threadIdx.x < blockDim.x / warpSize) atomicAdd(total, of_wave[threadIdx.x]);
}

TEST_P(KernelLanguage, AReductionAcrossWavesAndBlocksAddsUp) {
  int total = 0;
  hipLaunchKernelGGL(sum_thread_numbers, dim3(20, 5), 256, 0, nullptr, &total);
  EXPECT_EQ(total, 100 * (255 * 256 / 2));
}

TEST_P(KernelLanguage, LaneOperationsRespectWidthAndExitedThreads) {
  std::array<std::array<std::uint64_t, 5>, 64> seen{};
  cpu::enqueue_grid({1, 64}, nullptr, [&] {
    const std::uint64_t id = threadIdx.x;
    if (id == 0) return;
    seen.at(id) = {__shfl(id, 1, 8), __shfl_up(id, 2, 8), __shfl_xor(id, 3), __ballot(id % 2 == 0),
                   static_cast<std::uint64_t>(__syncthreads_count(id < 10))};
  });
  const std::uint64_t even_lanes = 0x5555555555555554 & (wave() == 64 ? ~0ULL : 0xFFFFFFFF);
  EXPECT_THAT(seen[9], testing::ElementsAre(9, 9, 10, even_lanes, 9));
  EXPECT_THAT(seen[14], testing::ElementsAre(9, 12, 13, even_lanes, 9));
}

TEST_P(KernelLanguage, AMaskedMeetingWaitsForItsOwnLanesAlone) {
  std::array<int, 32> made{};
  std::array<int, 32> seen{};
  cpu::enqueue_grid({1, 32}, nullptr, [&] {
    const int lane = static_cast<int>(threadIdx.x);
    int value = lane;
    // The upper half shuffles three times, while the lower one already waits for the whole warp.
    for (int round = 0; round < (lane < 16 ? 0 : 3); ++round)
      value = __shfl_sync(0xFFFF0000, value + 100, lane + 1, 16);
    made.at(lane) = value;
    const int across = __shfl_xor_sync(0xFFFFFFFF, value, 16);
    __syncwarp();
    seen.at(lane) = across + made.at(lane ^ 16);
  });
  EXPECT_EQ(seen[0], 2 * 319);
  EXPECT_EQ(seen[31], 2 * 15);
}

TEST_P(KernelLanguage, CooperativeGroupsKnowTheirRanksAndShareACopy) {
  namespace cg = cooperative_groups;
  const std::array<int, 3> source{7, 8, 9};
  std::array<std::array<unsigned, 6>, 64> seen{};
  cpu::enqueue_grid({1, dim3(16, 4), 12}, nullptr, [&] {
    const cg::thread_block block = cg::this_thread_block();
    const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    const unsigned rank = block.thread_rank();
    cg::memcpy_async(block, dynamic_shared<int>(), source.data(), sizeof source);
    cg::wait(block);
    seen.at(rank) = {tile.meta_group_rank(),
                     tile.shfl_down(rank, 5),
                     tile.shfl_up(rank, 5),
                     cg::reduce(tile, rank, cg::greater<unsigned>()),
                     static_cast<unsigned>(tile.ballot(rank % 4 == 0)),
                     dynamic_shared<unsigned>()[2]};
  });
  EXPECT_THAT(seen[42], testing::ElementsAre(5, 47, 42, 47, 0x11, 9));
}

TEST_P(KernelLanguage, AnAsynchronousCopyLandsOnlyWhenWaitedFor) {
  alignas(16) const std::array<double, 2> source{3, 4};
  std::array<double, 3> seen{};
  cpu::enqueue_grid({1, 1, 16}, nullptr, [&] {
    auto* shared = dynamic_shared<double>();
    nvidia::copy_async<16>(shared, source.data(), 8);
    nvidia::commit_copies();
    nvidia::wait_for_copies<1>();
    seen[0] = shared[0];
    nvidia::wait_for_copies<0>();
    seen = {seen[0], shared[0], shared[1]};
  });
  EXPECT_THAT(seen, testing::ElementsAre(testing::IsNan(), 3, 0));
}

TEST_P(KernelLanguage, ALaunchThatTheGpuWouldRefuseDoesNotRun) {
  int total = 0;
  hipLaunchKernelGGL(sum_thread_numbers, 1, 1025, 0, nullptr, &total);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidConfiguration);
  // The kernel's own 128 bytes count too.
  hipLaunchKernelGGL(sum_thread_numbers, 1, 64, find_arch(GetParam())->plain_shared_bytes - 64,
                     nullptr, &total);
  EXPECT_THAT(hipGetErrorString(hipGetLastError()), testing::HasSubstr("shared memory"));
  EXPECT_EQ(total, 0);
}

INSTANTIATE_TEST_SUITE_P(As, KernelLanguage, testing::Values("gfx942", "sm_90"),
                         [](const auto& arch) { return arch.param; });

TEST(AmdLaunches, HaveAtMostTwoToThe32ThreadsInARow) {
  cpu::stand_in_for(*find_arch("gfx942"));
  int total = 0;
  hipLaunchKernelGGL(sum_thread_numbers, 1 << 24, 256, 0, nullptr, &total);
  EXPECT_THAT(hipGetErrorString(hipGetLastError()), testing::HasSubstr("2^32 - 1"));
  EXPECT_THROW(launchable(1 << 24, 256), Declined);
  EXPECT_EQ(launchable((1 << 24) - 1, 256), (1 << 24) - 1);
  cpu::stand_in_for(*find_arch("sm_90"));
  EXPECT_EQ(launchable(1 << 24, 256), 1 << 24);
}

TEST(TheHold, EndsOnTimeAndEndsWithAClockThatWrapsOrStands) {
  long long readings = 0;
  spin_for(1000, [&] { return readings++; });
  EXPECT_EQ(readings, 1001);
  for (const long long period : {1, 1 << 10}) {
    readings = 0;
    spin_for(2000, [&] { return readings++ % period; });
    EXPECT_GT(readings, 2000);
  }
}

TEST(VectorTypes, HaveHipsOperators) {
  float4 sum = 2 * make_float4(1, 2, 3, 4) - make_float4(1, 1, 1, 1);
  sum += sum / 2.0;
  EXPECT_EQ(-sum, make_float4(-1.5, -4.5, -7.5, -10.5));
  EXPECT_NE(make_int2(1, 2) << 1, make_int2(2, 5));
}

TEST(Float16s, RoundToTheNearestAndToEven) {
  const std::vector<std::pair<float, std::uint16_t>> halves{
      {1, 0x3C00},     {-2, 0xC000},  {2049, 0x6800}, {2051, 0x6802},        {65519, 0x7BFF},
      {65520, 0x7C00}, {0x1p-24F, 1}, {0x1p-25F, 0},  {0x1.FFFp-15F, 0x0400}};
  for (const auto& [value, bits] : halves)
    EXPECT_EQ(std::bit_cast<std::uint16_t>(__float2half(value)), bits) << value;
  EXPECT_EQ(__double2half(2049 + 0x1p-30), 2050) << "a double is not rounded twice";
  for (std::uint16_t bits = 0; bits <= 0x7C00; ++bits)
    ASSERT_EQ(__half_as_ushort(__float2half(__half2float(__ushort_as_half(bits)))), bits);
  // A BF16 number is the upper half of a float.
  for (std::uint32_t bits = 0; bits <= 0x7F80; ++bits) {
    const auto value = std::bit_cast<float>(bits << 16);
    ASSERT_EQ(std::bit_cast<std::uint16_t>(__float2bfloat16(value)), bits);
    ASSERT_EQ(__bfloat162float(__float2bfloat16(value)), value);
  }
}

}  // namespace
}  // namespace gemmlab
