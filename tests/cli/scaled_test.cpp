// FP8 and INT8 with scales, as a user meets them.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Scaled : public DeviceTest {
 protected:
  [[nodiscard]] Ran kernels(const std::string& names, const std::string& flags) const {
    return on_device("--repetitions 1 --warmup 0 --no-vendor --kernel " +
                     in_project("tests/kernels/scaled.cu" + names) + " " + flags);
  }
};

TEST_P(Scaled, AKernelGetsItsTypesAndScalesFromItsParameters) {
  const std::string shape = "--layout rcr --shapes 9x140x300 ";
  const Ran own = kernels(":[bw]*", shape);
  EXPECT_THAT(own.column("dtype"), testing::UnorderedElementsAre("e4m3", "i8", "e5m2", "i8"))
      << own.err;
  EXPECT_THAT(to_text(own.record_of("by_blocks")["reason"]), HasSubstr("say which with --scales"));
  EXPECT_EQ(own.record_of("by_value")["status"], "pass") << own.out;
  EXPECT_EQ(own.record_of("by_value")["settings"]["scales"], "tensor");
  EXPECT_EQ(own.record_of("whole")["status"], "pass") << own.out;
  EXPECT_EQ(own.record_of("whole")["settings"]["c_dtype"], "i32");

  const Ran by_rows = kernels(":[bw]*", shape + "--scales row");
  EXPECT_EQ(by_rows.record_of("by_rows")["status"], "pass") << by_rows.out;
  EXPECT_EQ(by_rows.record_of("by_rows")["settings"]["c_dtype"], "f16");
  EXPECT_THAT(to_text(by_rows.record_of("by_value")["reason"]), HasSubstr("needs --scales tensor"));
  EXPECT_THAT(to_text(by_rows.record_of("whole")["reason"]), HasSubstr("takes no scales"));

  const Ran by_blocks = kernels(":[bw]*", shape + "--scales block --scale-layout same,cc");
  std::map<std::string, std::string> verdicts;
  for (const Record& record : by_blocks.records()) {
    if (record["variant"] != "by_blocks" && record["variant"] != "by_rows") continue;
    verdicts[to_text({record["variant"], record["settings"].value("scale_layout", "same")})] =
        to_text({record["status"], record.value("reason", Json())});
  }
  EXPECT_THAT(verdicts[R"(["by_blocks","cc"])"], HasSubstr(R"(["pass")"));
  EXPECT_THAT(verdicts[R"(["by_blocks","same"])"], HasSubstr("would pass with --scale-layout cc"));
  EXPECT_THAT(verdicts[R"(["by_rows","same"])"], HasSubstr("would pass with --scales row"));
}

TEST_P(Scaled, SumsThatAreLeftToTheTensorCoresPassOnlyIfTheUserAllowsThem) {
  if (GetParam() == "gpu" && !contains(run("devices --format jsonl").column("arch"), "sm_90"))
    GTEST_SKIP() << "there is no sm_90 device";
  const Ran ran = kernels("",
                          "--call 'unpromoted_kernel<<<m / 64, 16 * n>>>(A, B, C, k)' --layout rcr "
                          "--shapes 64x8x1024 --precision full,14");
  EXPECT_THAT(ran.column("status"), ElementsAre("wrong", "pass")) << ran.out << ran.err;
  EXPECT_THAT(ran.column("reason").front(),
              AllOf(HasSubstr("would pass with --precision 14"), HasSubstr("loses about 7%")));
}

TEST_P(Scaled, TheShippedKernelsPassInEveryTypeAndWithEveryKindOfScales) {
  const std::string flags =
      "--variant matmul_scaled,matmul_auto,vendor --repetitions 1 --warmup 0 --shapes 4x144x144 "
      "--dtype e4m3,e5m2,e4m3fnuz,e5m2fnuz,i8 ";
  for (const char* cases :
       {"--scales none,tensor,row,block",
        "--scales block --scale-layout cublas --layout crr --c-dtype f16 --beta 3",
        "--scales row --layout rcc --c-dtype f32 --pad 1 --bias n --activation gelu --alpha 0.3"}) {
    const Ran ran = on_device(flags + cases);
    EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
    for (const Record& record : ran.records())
      EXPECT_TRUE(record["status"] == "pass" || record["variant"] == "vendor" ||
                  (record["variant"] == "matmul_scaled" && record["reason"] == "it takes no bias"))
          << record;
  }
}

GEMMLAB_ON_EACH_DEVICE(Scaled);

using ScaledOnCpu = CpuTest;

TEST_F(ScaledOnCpu, ImpossibleCasesAreRefused) {
  expect_refusals({{"--scales row", "scales go with an 8-bit dtype, such as e4m3, not with f64"},
                   {"--dtype e4m3 --c-dtype i32", "i32 goes with i8 and no scales"},
                   {"--dtype f16 --c-dtype bf16", "c_dtype bf16 goes with an 8-bit dtype"},
                   {"--dtype i8 --scales row --batch-count 2", "a batch cannot have scales"}});
}

TEST_F(ScaledOnCpu, AnAmdKernelUsesItsOwnTypesAndConversions) {
  write("k.hip", R"(#include <hip/hip_bf16.h>
#include <hip/hip_fp8.h>
__global__ void fp8_mm(const __hip_fp8_e4m3_fnuz* a, const __hip_fp8_e4m3_fnuz* b, const float* a_scale,
                       const float* b_scale, __hip_bfloat16* c, int m, int n, int k) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i)
    sum += __builtin_amdgcn_cvt_f32_fp8(a[i * m + row].__x << 8, 1) * (float)b[i * n + column] *
           a_scale[i / 128 * m + row] * b_scale[i / 128 * ((n + 127) / 128) + column / 128];
  c[row * n + column] = sum;
})");
  const Ran ran = on_cpu(
      "check --kernel k.hip --scales block --layout crr --shapes 5x130x200 --inputs uniform");
  EXPECT_THAT(ran.column("status"), AllAre("pass")) << ran.out << ran.err;
  EXPECT_THAT(ran.column("dtype"), AllAre("e4m3fnuz"));
}

TEST_F(ScaledOnCpu, ALauncherGetsItsScalesAsTensors) {
  write("k.cu", "#include <torch/extension.h>\n#include " +
                    to_text(Json((kProject / "tests/kernels/scaled.cu").string())) + R"(
void product(torch::Tensor a, torch::Tensor b, torch::Tensor sfa, torch::Tensor sfb, torch::Tensor c) {
  TORCH_CHECK(a.dtype() == torch::kFloat8_e4m3fn && sfa.stride(1) == a.size(0) && sfb.size(0) == 3);
  by_blocks<<<dim3(9, 1), dim3(16, 16)>>>((__nv_fp8_e4m3*)a.data_ptr(), (__nv_fp8_e4m3*)b.data_ptr(),
      sfa.data_ptr<float>(), sfb.data_ptr<float>(), (__nv_bfloat16*)c.data_ptr(), a.size(0), b.size(1), a.size(1));
})");
  const Ran ran = on_cpu(
      "--kernel k.cu:product --shapes 9x140x300 --layout rcr --scales block --scale-layout cc");
  EXPECT_THAT(ran.column("status"), AllAre("pass")) << ran.out << ran.err;
}

TEST_F(ScaledOnCpu, APythonFunctionGetsScalesThatBroadcastOverItsOperands) {
  const std::string python = python_that_can("import numpy");
  if (python.empty()) GTEST_SKIP() << "no Python has NumPy";
  write("k.py", R"(import numpy as np

def spread(scales, shape, along, across):
    if scales.ndim == 0:
        return scales
    rows = np.minimum(np.arange(shape[0]) // along, scales.shape[0] - 1)
    return scales[rows][:, np.minimum(np.arange(shape[1]) // across, scales.shape[1] - 1)]

def scaled(a, b, a_scale, b_scale):
    columns = 1 if b_scale.shape[-1:] == b.shape[-1:] else 128
    return (a * spread(a_scale, a.shape, 1, 128)) @ (b * spread(b_scale, b.shape, 128, columns))
)");
  const Ran ran = on_cpu(
      "--kernel k.py:scaled --dtype i8 --c-dtype f32 --shapes 5x140x300 --no-vendor "
      "--scales tensor,row,block --scale-layout same,cublas --repetitions 1 --python " +
      python);
  EXPECT_THAT(ran.column("status"), AllOf(AllAre("pass"), testing::SizeIs(4)))
      << ran.out << ran.err;
}

}  // namespace
}  // namespace gemmlab
