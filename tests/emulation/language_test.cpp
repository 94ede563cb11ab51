// Barriers, shuffles, atomics and copies keep their meaning on the cpu backend.
#include <gmock/gmock.h>

#include <gemmlab/instructions/async_copy.hpp>
#include <gemmlab/runtime.hpp>
#include <set>

#include "backends/cpu/runtime.hpp"
#include "gemm/tiles/tile_order.hpp"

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

TEST(TileOrder, EachTileIsTakenOnceAndEachDieGetsARange) {
  for (const tiles::TileGrid grid : {tiles::TileGrid{1, 1}, {7, 3}, {19, 11}, {32, 32}}) {
    for (const int dies : {1, 6, 8}) {
      std::set<int> taken;
      for (int block = 0; block < grid.count(); ++block) {
        const int tile = tiles::tile_for_die(block, grid.count(), dies);
        EXPECT_TRUE(block < dies ||
                    tile == tiles::tile_for_die(block - dies, grid.count(), dies) + 1);
        taken.insert(grid.place(tile).row * grid.columns + grid.place(tile).column);
      }
      EXPECT_EQ(taken.size(), grid.count());
      EXPECT_EQ(*taken.rbegin(), grid.count() - 1);
    }
  }
}

}  // namespace
}  // namespace gemmlab
