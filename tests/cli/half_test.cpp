// FP16 and BF16, as a user meets them.
#include "support/kernel_text.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Halves : public DeviceTest {
 protected:
  [[nodiscard]] Ran kernels(const std::string& names, const std::string& flags) const {
    return on_device("--repetitions 1 --no-vendor --kernel " +
                     in_project("tests/kernels/half.cu:" + names) + " " + flags);
  }
};

TEST_P(Halves, RightKernelsPassInTheirOwnTypes) {
  const Ran ran = kernels(
      "right_*",
      "--shapes 1x1x1,5x7x6,33x35x37,16x16x4096,3x3x70000 --inputs uniform,wide,huge,extreme");
  EXPECT_THAT(ran.column("status"), AllAre("pass")) << ran.out << ran.err;
  EXPECT_EQ(ran.record_of("right_half")["dtype"], "f16");
  EXPECT_EQ(ran.record_of("right_bfloat")["dtype"], "bf16");
  EXPECT_FALSE(ran.record_of("right_half")["settings"].contains("c_dtype"));
  EXPECT_EQ(ran.record_of("right_wide_c")["settings"]["c_dtype"], "f32");
  EXPECT_THAT(kernels("right_wide_c", "--n 8 --c-dtype same").column("reason"),
              ElementsAre(HasSubstr("try --c-dtype f32")));
}

TEST_P(Halves, ALostTermOrDigitIsWrongAtAnyDepth) {
  const Ran ran = kernels("wrong_*", "--shapes 16x16x64,16x16x4096,16x16x65536");
  EXPECT_THAT(ran.column("status"), AllOf(AllAre("wrong"), testing::SizeIs(18)))
      << ran.out << ran.err;
  EXPECT_THAT(to_text(ran.record_of("wrong_last_term")["reason"]),
              HasSubstr("lacks the last 1 of"));
  EXPECT_THAT(to_text(ran.record_of("wrong_one_term")["reason"]), Not(HasSubstr("--precision")));
}

TEST_P(Halves, SumsInFp16PassOnlyIfTheUserAllowsThem) {
  const std::string shapes = "--shapes 16x16x64,16x16x4096 ";
  const Ran strict = kernels("half_sums*", shapes);
  EXPECT_THAT(strict.column("status"), AllAre("wrong"));
  EXPECT_THAT(to_text(strict.record_of("half_sums")["reason"]),
              HasSubstr("would pass with --precision f16"));
  EXPECT_THAT(to_text(strict.record_of("half_sums_by_columns")["reason"]),
              HasSubstr("try --layout rcr"));
  EXPECT_THAT(kernels("half_sums*", shapes + "--precision f16").column("status"),
              ElementsAre("pass", "wrong", "wrong", "pass", "wrong", "wrong"));
}

TEST_P(Halves, ScalarsMayHave16BitsToo) {
  const Ran ran = kernels("scaled", "--shapes 33x35x600 --alpha 0.7,-2,1e6 --beta 0,1.3");
  EXPECT_THAT(ran.column("status"),
              ElementsAre("pass", "pass", "pass", "pass", "skipped", "skipped"))
      << ran.out;
  EXPECT_THAT(ran.column("reason").back(), HasSubstr("could overflow an f16 C"));
}

TEST_P(Halves, TemplatesAndCallsGetTheTypesOfTheCase) {
  for (const char* of_c : {"same", "f32"}) {
    EXPECT_THAT(kernels("generic", std::string("--n 300 --dtype f16,bf16 --c-dtype ") + of_c)
                    .column("status"),
                ElementsAre("pass", "pass"))
        << of_c;
  }
  const Ran call = on_device("--n 16 --no-vendor --kernel " + in_project("tests/kernels/half.cu") +
                             " --call 'right_wide_c<<<1, dim3(16, 16)>>>(A, B, C, m, n, k)'");
  EXPECT_THAT(call.column("status"), ElementsAre("pass")) << call.err;
  EXPECT_THAT(call.column("dtype"), ElementsAre("f16"));
}

TEST_P(Halves, TensorsHaveTheTypesOfTheKernelThatTheyGoTo) {
  write("k.cu", "#include <torch/extension.h>\n#include " +
                    to_text(Json((kProject / "tests/kernels/half.cu").string())) + R"(
torch::Tensor product(torch::Tensor a, torch::Tensor b) {
  TORCH_CHECK(a.dtype() == torch::kHalf);
  auto c = torch::empty({a.size(0), b.size(1)}, a.options().dtype(torch::kFloat32));
  right_wide_c<<<1, dim3(16, 16)>>>((half*)a.data_ptr<at::Half>(), (half*)b.data_ptr(),
                                    c.data_ptr<float>(), a.size(0), b.size(1), a.size(1));
  return c;
})");
  const Ran ran = on_device("--kernel k.cu:product --shapes 9x11x50 --no-vendor");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass")) << ran.out << ran.err;
}

TEST_P(Halves, WmmaRunsInEachShapeAndOrder) {
  for (const std::string layout : {"rrr", "ccc"}) {
    const Ran ran =
        on_device(fmt::format("check --kernel {} --layout {} --shapes 64x96x48 --alpha 1.5 --beta "
                              "-2 --pad 0 --threads 1 --inputs uniform",
                              in_project("tests/kernels/wmma.cu:" + layout + "_*"), layout));
    if (contains(ran.column("backend"), "hip")) GTEST_SKIP() << "AMD has no WMMA interface";
    EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass")) << ran.out << ran.err;
  }
}

GEMMLAB_ON_EACH_DEVICE(Halves);

using HalvesOnCpu = CpuTest;

TEST_F(HalvesOnCpu, TheAccessChecksSeeWhatWmmaMoves) {
  const Ran ran = run("check --device cpu --n 16 --kernel " + in_project("tests/kernels/wmma.cu") +
                      " --call 'unsynced_kernel<<<1, 64>>>(A, B, C, k)'");
  EXPECT_EQ(ran.exit_code, 1);
  EXPECT_THAT(ran.out,
              AllOf(HasSubstr("race on tile"), HasSubstr("wmma::store_matrix_sync(tile[0]"),
                    HasSubstr("wmma::load_matrix_sync(sums")))
      << ran.err;
}

TEST_F(HalvesOnCpu, AnAmdKernelWithClangsVectorsRunsAndCompilesForAmd) {
  write("k.hip", R"(#include <hip/hip_runtime.h>
typedef _Float16 half4 __attribute__((ext_vector_type(4)));
using sums4 = __attribute__((ext_vector_type(4))) float;
__global__ void kernel(const _Float16* a, const _Float16* b, float* c, int n, int k) {
#ifdef __gfx942__
  const int row = blockIdx.y * 16, column = blockIdx.x * 16 + threadIdx.x % 16, group = threadIdx.x / 16;
  sums4 sums = {0, 0, 0, 0};
  for (int i = 4 * group; i < k; i += 16) {
    const half4 left = *(const half4*)&a[(row + threadIdx.x % 16) * k + i];
    half4 right;
    for (int y = 0; y < 4; ++y) right[y] = b[(i + y) * n + column];
    sums += __builtin_amdgcn_mfma_f32_16x16x16f16(left, right, sums4{}, 0, 0, 0);
  }
  for (int e = 0; e < 3; ++e) c[(row + 4 * group + e) * n + column] = sums[e];
  c[(row + 4 * group + 3) * n + column] = sums.w;
#endif
}
void launch(const _Float16* a, const _Float16* b, float* c, int m, int n, int k) {
  kernel<<<dim3(n / 16, m / 16), 64>>>(a, b, c, n, k);
})");
  const Ran ran = on_cpu("check --kernel k.hip:launch --shapes 32x48x64");
  EXPECT_EQ(ran.record_of("launch")["status"], "pass") << ran.out << ran.err;
  EXPECT_EQ(ran.exit_code, 0) << ran.out;
  if (!has_backend("hip")) return;
  for (const std::string& file :
       {std::string("k.hip:launch"), in_project("tests/kernels/half.cu:right_*")}) {
    const Ran compiled = run("--device hip --compile-only --kernel " + file);
    EXPECT_EQ(compiled.exit_code, 0) << compiled.err;
    EXPECT_THAT(compiled.out + compiled.err, Not(HasSubstr("cannot build")));
  }
}

TEST_F(HalvesOnCpu, AmdsOwnNamesForBf16AreKnown) {
  const auto kernel_on = [](const std::string& type) {
    return replaced(replaced(plain_kernel("on" + type), "double*", type + "*"), "double", "float");
  };
  write("k.hip", "#include <hip/hip_bfloat16.h>\n" + kernel_on("__bf16") +
                     replaced(kernel_on("hip_bfloat16"), "sum + (0)", "hip_bfloat16(sum)"));
  EXPECT_THAT(on_cpu("--kernel k.hip --n 8 --no-vendor").column("dtype"),
              ElementsAre("bf16", "bf16"));
  if (!has_backend("hip")) return;
  const Ran compiled = run("--device hip --compile-only --kernel k.hip");
  EXPECT_EQ(compiled.exit_code, 0) << compiled.err;
}

TEST_F(HalvesOnCpu, ANeighboursCrashDoesNotCostTheAdvice) {
  write("k.cu",
        "#include <cuda_fp16.h>\n__global__ void traps(half* a, half* b, half* c, int n) { "
        "__trap(); }");
  const Ran ran = on_cpu("--n 64 --no-vendor --kernel " +
                         in_project("tests/kernels/half.cu:half_sums") + " --kernel k.cu");
  EXPECT_THAT(ran.column("status"), ElementsAre("wrong", "crashed"));
  EXPECT_THAT(ran.column("reason").front(), HasSubstr("--precision f16"));
}

TEST_F(HalvesOnCpu, TheTypeOfCIsPartOfACase) {
  const Ran ran =
      on_cpu("--variant matmul_naive --no-vendor --n 8 --dtype half,f32 --c-dtype same,f32");
  EXPECT_THAT(ran.column("dtype"), ElementsAre("f16", "f16", "f32"));
  expect_refusals({{"--dtype f64 --c-dtype f32", "goes with a 16-bit dtype"},
                   {"--dtype f16 --c-dtype f64", "same"}});
}

}  // namespace
}  // namespace gemmlab
