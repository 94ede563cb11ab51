// `runner profile --device cpu`.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Counts : public CpuTest {
 protected:
  // Global requests and sectors, then shared requests and cycles.
  using Figures = std::array<int, 4>;

  [[nodiscard]] std::map<int, Figures> by_line(const std::string& flags) const {
    const Ran ran = run("profile --device cpu --format json " + flags);
    EXPECT_EQ(ran.exit_code, 0) << ran.err;
    std::map<int, Figures> lines;
    const Json profile = Json::parse(ran.out);
    for (const Json& line : profile.at("lines"))
      lines[line["line"]] = {line["global_requests"], line["global_sectors"],
                             line["shared_requests"], line["shared_cycles"]};
    return lines;
  }
};

TEST_F(Counts, EachLineHasItsRequestsSummedOverTheLaunch) {
  write("k.hip", R"(__device__ float fetch(const float* from) {
  return __ldg(from);
}
__global__ void mine(const float* A, const float* B, float* C, int n) {
  __shared__ float tile[16][16]; /* <b> */
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + x, col = blockIdx.x * 16 + y;
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    float a = fetch(&A[row * n + i]);
    sum += a * B[i * n + col];
  }
  tile[x][y] = sum;
  __syncthreads();
  if (y < 8) C[row * n + col] = tile[x][y];
  if (y >= 8) atomicExch(&C[row * n + col], sum);
})");
  // Four blocks of eight warps. A warp has 16 rows and two columns.
  const std::string flags = "--kernel k.hip --n 32 --arch ";
  EXPECT_EQ(by_line(flags + "sm_90"), (std::map<int, Figures>{{2, {1024, 1024 * 16, 0, 0}},
                                                              {10, {1024, 1024, 0, 0}},
                                                              {12, {0, 0, 32, 32 * 8}},
                                                              {14, {16, 16 * 16, 16, 16 * 8}},
                                                              {15, {16, 16 * 16, 0, 0}}}));
  EXPECT_EQ(by_line(flags + "sm_90 --frames outer").at(9), (Figures{1024, 1024 * 16, 0, 0}));
  EXPECT_EQ(by_line(flags + "gfx942").at(12), (Figures{0, 0, 16, 16 * 2 * 8}));

  const Ran ran = run("profile --device cpu --output p.html " + flags + "sm_90");
  EXPECT_THAT(ran.out,
              AllOf(HasSubstr("k.hip:12: 8-way bank conflict: the lanes' stride is 16 words"),
                    HasSubstr("k.hip:2: Uncoalesced: 16 sectors a request where 2 would do"),
                    Not(HasSubstr("k.hip:10: "))));
  EXPECT_THAT(read_file(path("p.html")),
              AllOf(HasSubstr("8-way bank conflict"), HasSubstr("&lt;b&gt;")));
}

TEST_F(Counts, AWrongKernelGetsNone) {
  write("k.hip", plain_kernel("mine", "1"));
  const Ran refused = run("profile --device cpu --kernel k.hip --n 8");
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_EQ(refused.out, "");
}

TEST_F(Counts, PaddingIsPartOfACaseOnlyWhenItIsSet) {
  const std::string flags = "--variant matmul_fast --n 20 --repetitions 1 ";
  EXPECT_EQ(to_text(on_cpu(flags).record_of("matmul_fast")["params"]), R"({"tile":16})");
  const Record unpadded = on_cpu(flags + "--set padding=0").record_of("matmul_fast");
  EXPECT_EQ(unpadded["status"], "pass");
  EXPECT_EQ(unpadded["params"]["padding"], 0);
}

TEST_F(Counts, WhatCannotBeCountedIsRefused) {
  const std::map<std::string, std::string> causes{
      {"--variant vendor", "it is not GPU code"},
      {"--variant matmul_naive --arch gfx950", "shared memory banks of gfx950"},
      {"--variant matmul_naive --dry-run", "for a GPU's profiler"}};
  for (const auto& [flags, cause] : causes) {
    const Ran ran = run("profile --device cpu --n 8 " + flags);
    EXPECT_EQ(ran.exit_code, 2) << flags;
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace gemmlab
