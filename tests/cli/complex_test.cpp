// Complex products, as a user meets them.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Complexes : public DeviceTest {};
GEMMLAB_ON_EACH_DEVICE(Complexes);

TEST_P(Complexes, AKernelGetsItsTypeFromItsParametersAndIsToldOfItsConjugate) {
  const std::string file = " --kernel " + in_project("tests/kernels/complex.cu");
  const Ran ran = on_device("check --no-access-checks --shapes 9x20x17" + file);
  std::map<std::string, std::set<std::string>> verdicts;
  for (const Record& record : ran.records())
    verdicts[record["variant"]].insert(to_text({record["dtype"], record["status"]}));
  EXPECT_THAT(verdicts["with_cuda"], ElementsAre(R"(["c128","pass"])")) << ran.err;
  EXPECT_THAT(verdicts["with_hip"], ElementsAre(R"(["c64","pass"])"));
  EXPECT_THAT(verdicts["with_real_alpha"], testing::Contains(R"(["c128","pass"])"));
  EXPECT_THAT(verdicts["with_real_alpha"], Not(testing::Contains(HasSubstr("wrong"))));
  EXPECT_THAT(ran.out,
              AllOf(HasSubstr("\"beta_imag\":"), HasSubstr("It would pass with --conjugate b")));
  EXPECT_EQ(on_device("--n 9 --conjugate b" + file).record_of("conjugating")["status"], "pass");
}

TEST_P(Complexes, EachCaseOfASweepGetsItsOwnAdvice) {
  const Ran ran = on_device("--n 9 --no-vendor --conjugate none,b --layout rrr,rrc --kernel " +
                            in_project("tests/kernels/complex.cu:conjugating"));
  std::map<std::string, std::string> reasons;
  for (const Record& record : ran.records())
    reasons[to_text({record["settings"].value("conjugate", "none"),
                     record["settings"]["layout"]})] = to_text(record["reason"]);
  EXPECT_THAT(reasons[R"(["none","rrr"])"], HasSubstr("would pass with --conjugate b."));
  EXPECT_THAT(reasons[R"(["b","rrc"])"], HasSubstr("would pass with --layout rrr."));
}

TEST_P(Complexes, TheShippedKernelsPassInEveryLayoutAndBatch) {
  const Ran ran = on_device(
      "check --no-access-checks --variant matmul_auto,host_simd,vendor --dtype c128,c64 --shapes "
      "1x1x1,7x18x5");
  EXPECT_EQ(ran.exit_code, 0) << ran.out;
  for (const Record& record : ran.records())
    EXPECT_TRUE(record["status"] == "pass" || record["variant"] != "matmul_auto") << record;
  EXPECT_THAT(ran.out, AllOf(HasSubstr(R"("conjugate":"ab")"), HasSubstr(R"("broadcast":"b")")));
}

TEST_P(Complexes, EachFormOfTheKernelWithNoCopiesIsRight) {
  const Ran ran = on_device(
      "check --no-access-checks --variant matmul_complex --dtype c128,c64 --set rows=16,32 --set "
      "columns=16,32,64 "
      "--shapes 37x70x69 --inputs uniform --layout rrr,ccr --conjugate none,a,b,ab --pad 1 "
      "--alpha 2 --alpha-imag 1 --beta 3 --beta-imag -1");
  if (contains(ran.out, "it is written for")) GTEST_SKIP() << "this is an AMD GPU";
  constexpr int kForms = 3, kCases = 32;
  EXPECT_EQ(std::ranges::count(ran.column("status"), "pass"), kForms * kCases) << ran.err;
}

using ComplexesOnCpu = CpuTest;

TEST_F(ComplexesOnCpu, AProductCountsEightOperationsForEachTerm) {
  const Record vendor = on_cpu("--variant vendor --dtype c64 --n 8").record_of("vendor");
  EXPECT_NEAR(vendor["gflops"].get<double>() * 1e6 * vendor["median_ms"].get<double>(), 8 * 512,
              1e-3);
}

TEST_F(ComplexesOnCpu, ImpossibleCasesAreRefused) {
  expect_refusals({{"--alpha-imag 1", "go with c128 or c64, not with f64"},
                   {"--dtype c64 --beta 1+2i", "give the imaginary part as beta_imag"}});
  EXPECT_THAT(on_cpu("--dtype c64 --variant vendor --n 8 --bias n").err,
              HasSubstr("a complex product has no bias"));
}

TEST_F(ComplexesOnCpu, AStrayReadIsFoundThoughItIsPassedByValue) {
  write(
      "k.cu",
      R"(__device__ double2 times(double2 a, double2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
__global__ void one_too_far(const double2* A, const double2* B, double2* C, int n) {
  const int row = threadIdx.y, col = threadIdx.x;
  if (row >= n || col > n) return;
  double2 sum = {};
  for (int i = 0; i < n; ++i) sum += times(A[row * n + i], B[i * n + col]);
  if (col < n) C[row * n + col] = sum;
})");
  EXPECT_THAT(run("check --device cpu --kernel k.cu --n 1").out,
              HasSubstr("k.cu:6: error: B[1][0] is out of bounds"));
}

TEST_F(ComplexesOnCpu, AFunctionInCGetsTheArgumentsOfBlas) {
  write("k.c", R"(#include <complex.h>
static double complex entry(char op, const double complex* x, int ld, int i, int j) {
  return op == 'N' ? x[i + j * ld] : op == 'T' ? x[j + i * ld] : conj(x[j + i * ld]);
}
void zgemm(char transa, char transb, int m, int n, int k, double complex alpha, const double complex a[], int lda,
           const double complex* b, int ldb, const double complex* beta, double complex* c, int ldc) {
  for (int i = 0; i < m * n; ++i) {
    double complex sum = 0, *to = &c[i % m + i / m * ldc];
    for (int l = 0; l < k; ++l) sum += entry(transa, a, lda, i % m, l) * entry(transb, b, ldb, l, i / m);
    *to = alpha * sum + (*beta != 0 ? *beta * *to : 0);
  }
})");
  const Ran ran = on_cpu("check --kernel k.c --shapes 5x4x3");
  EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  bool has_conjugated = false;
  for (const Record& record : ran.records())
    has_conjugated |= record["status"] == "pass" && record["settings"].contains("conjugate");
  EXPECT_TRUE(has_conjugated) << ran.out;
}

TEST_F(ComplexesOnCpu, APythonFunctionGetsComplexScalars) {
  const std::string python = python_that_can("import numpy");
  if (python.empty()) GTEST_SKIP() << "no Python has NumPy";
  write("k.py", "def zgemm(a, b, c, alpha, beta):\n    return alpha * (a.conj() @ b) + beta * c\n");
  const Ran ran = on_cpu(
      "--kernel k.py --dtype c64,c128 --shapes 5x4x3 --alpha-imag 0.3 --beta-imag 2 "
      "--conjugate a --layout rrr,crc --pad 1 --no-vendor --python " +
      python);
  EXPECT_THAT(ran.column("status"), AllOf(AllAre("pass"), testing::SizeIs(4)))
      << ran.out << ran.err;
}

}  // namespace
}  // namespace gemmlab
