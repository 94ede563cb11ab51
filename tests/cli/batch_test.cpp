// Batches of products, from users' files and by the shipped kernels.
#include <fmt/format.h>

#include <random>

#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Batches : public DeviceTest {};
GEMMLAB_ON_EACH_DEVICE(Batches);

TEST_P(Batches, CheckPassesRightFunctionsAndNamesTheMatrixOfEachMistake) {
  const Ran ran =
      on_device("check --no-access-checks --kernel " + in_project("tests/kernels/batches.cu"));
  std::map<std::string, std::string> faults;
  std::map<std::string, std::set<int>> passed_counts;
  for (const Record& record : ran.records()) {
    if (record["status"] == "wrong") faults[record["variant"]] = record["reason"];
    if (record["status"] == "pass")
      passed_counts[record["variant"]].insert(record["settings"].value("batch_count", 1));
  }
  using testing::Pair;
  EXPECT_THAT(faults,
              ElementsAre(Pair("wrong_dense_a", HasSubstr("in matrix 1 of the batch")),
                          Pair("wrong_first_b", HasSubstr("would pass with --broadcast b")),
                          Pair("wrong_in_gap", HasSubstr("the gap after matrix 0 of C")),
                          Pair("wrong_last_matrix", HasSubstr("1 of the 2 matrices is wrong")),
                          Pair("wrong_past_16_bits", HasSubstr("in matrix 65536 of"))));
  EXPECT_THAT(passed_counts["right_strided"], testing::Contains(65537));
  for (const char* name : {"right_pointers", "right_shared", "right_on_grid_z"})
    EXPECT_THAT(passed_counts[name], ElementsAre(1, 2, 3, 7, 33, 257)) << name;
}

TEST_P(Batches, ACallGetsTheStridesOrThePointers) {
  const Ran ran = on_device(
      "--shapes 9x5x7 --batch-count 4 --batch-gap 3 --repetitions 1 --kernel " +
      in_project("tests/kernels/batches.cu") +
      " --call 'right_strided(m, n, k, A, stride_a, B, stride_b, C, stride_c, batch_count)'"
      " --call 'right_pointers<<<dim3(1, 1, batch_count), dim3(16, 16)>>>(A_array, B_array, "
      "C_array, m, n, k)'");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass", "pass")) << ran.err;
}

TEST_P(Batches, TheShippedKernelsTakeThemWithABiasAndAnActivation) {
  const Ran ran = on_device(
      "check --variant matmul_batched,matmul_auto,vendor --no-access-checks --inputs uniform "
      "--dtype f64,f32,f16,bf16 --shapes 5x3x9,14x9x20,21x30x37,70x66x5");
  EXPECT_THAT(ran.column("status"), AllAre("pass")) << ran.out;
  EXPECT_THAT(ran.out, AllOf(HasSubstr(R"("broadcast":"a")"), HasSubstr(R"("activation":"silu")")));
}

TEST_P(Batches, TheKernelsForMatrixUnitsTakeThemToo) {
  const Ran ran = on_device(
      "--variant matmul_mma,matmul_mfma --dtype f64,bf16 --shapes 130x20x21,40x64x300 "
      "--layout rrr,crc "
      "--batch-count 1,2 "
      "--batch-gap 8 --beta 2 --bias m,n --activation gelu --repetitions 1 --warmup 0 --no-vendor");
  EXPECT_EQ(ran.exit_code, 0) << ran.out;
  EXPECT_GE(std::ranges::count(ran.column("status"), "pass"), 32);
}

// The sides, pitches and gaps reach every width of copy, and each edge of both units' parts.
TEST_P(Batches, TheKernelForSmallMatricesIsRightOnRandomOnes) {
  std::mt19937 random(34);
  std::string shapes = "8x8x8";
  for (const unsigned step : {1, 1, 2, 2, 4, 8}) {
    const auto side = [&] { return step * (1 + random() % (72 / step)); };
    shapes += fmt::format(",{}x{}x{}", side(), side(), side());
  }
  const Ran ran = on_device(
      "--variant matmul_batched --dtype f64,f32,f16 --layout rrr,ccr --beta 2 "
      "--batch-count 3 --repetitions 1 --warmup 0 --no-vendor --shapes " +
      shapes);
  EXPECT_THAT(ran.column("status"), AllOf(testing::SizeIs(42), AllAre("pass"))) << ran.out;
}

class BatchesOnCpu : public CpuTest {};

TEST_F(BatchesOnCpu, AKernelForOneProductSkipsThem) {
  const Ran ran = on_cpu("--variant matmul_fast,vendor --n 8 --batch-count 5");
  EXPECT_EQ(ran.record_of("matmul_fast")["reason"], "it takes no batch");
  const Record vendor = ran.record_of("vendor");
  const double per_ms = 1e6 * vendor["median_ms"].get<double>();
  EXPECT_NEAR(vendor["gflops"].get<double>() * per_ms, 5 * 2 * 8 * 8 * 8, 1e-3);
  EXPECT_NEAR(vendor["gbs"].get<double>() * per_ms, 5 * 3 * 8 * 8 * 8, 1e-3);
}

TEST_F(BatchesOnCpu, TheBatchedKernelRaisesNoAlarmInTheAccessChecks) {
  const Ran ran = on_cpu(
      "check --variant matmul_batched --dtype f32,bf16 --shapes 5x3x19,21x66x37 --inputs uniform "
      "--alpha 1 --beta 2 --batch-count 2 --bias n --activation relu");
  EXPECT_THAT(ran.column("findings"), AllAre("[]")) << ran.out;
}

TEST_F(BatchesOnCpu, AHostFunctionGetsThemByName) {
  write("k.c", R"(
static void one(int m, int n, int k, const double* a, const double* b, const double* bias, double* c) {
  for (int i = 0; i < m * n; ++i) {
    c[i] = bias ? bias[i % n] : 0;
    for (int l = 0; l < k; ++l) c[i] += a[i / n * k + l] * b[l * n + i % n];
  }
}
void strided(int m, int n, int k, const double* A, long strideA, const double* B, long strideB,
             const double* bias, double* C, long strideC, int batchCount) {
  for (int i = 0; i < batchCount; ++i) one(m, n, k, A + i * strideA, B + i * strideB, bias, C + i * strideC);
}
void listed(int m, int n, int k, const double* const A[], const double** B, double** C, int batch_size) {
  for (int i = 0; i < batch_size; ++i) one(m, n, k, A[i], B[i], 0, C[i]);
})");
  const Ran ran = on_cpu("check --kernel k.c --shapes 5x4x3");
  EXPECT_THAT(ran.column("status"), AllAre("pass")) << ran.out << ran.err;
  EXPECT_THAT(ran.column("variant"), testing::IsSupersetOf({"strided", "listed"}));
  EXPECT_THAT(ran.out, AllOf(HasSubstr(R"("batch_gap":7)"), HasSubstr(R"("bias":"n")")));
}

TEST_F(BatchesOnCpu, APythonFunctionGetsThreeAxesAndItsBias) {
  const std::string python = python_that_can("import numpy, scipy.special");
  if (python.empty()) GTEST_SKIP() << "no Python has NumPy and SciPy";
  write("k.py", R"(import numpy as np
from scipy.special import ndtr

def returns(x, weight, bias):
    z = np.einsum("bmk,bkn->bmn", x, weight) + bias
    return z * ndtr(z)

def fills(a, b, c):
    z = np.einsum("bmk,bkn->bmn", a, b)
    c[...] = z * ndtr(z)
)");
  const Ran ran = on_cpu(
      "check --kernel k.py --shapes 5x4x3 --batch-count 1,3 --layout rrr,rcc --activation gelu "
      "--python " +
      python);
  EXPECT_THAT(ran.column("status"), AllAre("pass")) << ran.out << ran.err;
  EXPECT_THAT(ran.out, AllOf(HasSubstr(R"("broadcast":"b")"), HasSubstr(R"("bias":"n")")));
}

TEST_F(BatchesOnCpu, AnExtensionGetsTensorsWithThreeAxes) {
  write("k.cu", R"(#include <torch/extension.h>
__global__ void kernel(const float* a, const float* b, const float* bias, float* c, int m, int n, int k) {
  const int z = blockIdx.x, i = threadIdx.x;
  c[z * m * n + i] = bias[i % n];
  for (int l = 0; l < k; ++l) c[z * m * n + i] += a[(z * m + i / n) * k + l] * b[(z * k + l) * n + i % n];
}
torch::Tensor forward(torch::Tensor a, torch::Tensor b, torch::Tensor bias) {
  const int m = a.size(1), n = bias.size(0), k = a.size(2);
  auto c = torch::empty({a.size(0), m, n}, a.options());
  kernel<<<a.size(0), m * n>>>(a.data_ptr<float>(), b.data_ptr<float>(), bias.data_ptr<float>(), c.data_ptr<float>(), m, n, k);
  return c;
})");
  const Ran ran = on_cpu("--kernel k.cu:forward --shapes 5x4x3 --batch-count 1,3 --no-vendor");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass")) << ran.out << ran.err;
}

}  // namespace
}  // namespace gemmlab
