// Right code is accepted in the forms that people write.
#include "support/kernel_text.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

std::map<std::string, std::string> statuses_in(const Ran& ran, double beta) {
  std::map<std::string, std::string> statuses;
  for (const Record& record : ran.records()) {
    if (record["settings"]["beta"] == beta) statuses[record["variant"]] = record["status"];
  }
  return statuses;
}

using testing::Pair;
using testing::UnorderedElementsAre;

using GpuForms = DeviceTest;
GEMMLAB_ON_EACH_DEVICE(GpuForms);

TEST_P(GpuForms, MembersVectorsAndAddingToCAllRun) {
  const Ran ran = on_device("--n 32 --beta 0,1 --no-vendor --repetitions 1 --kernel " +
                            in_project("tests/kernels/as_people_write.cu"));
  EXPECT_THAT(
      statuses_in(ran, 0),
      UnorderedElementsAre(Pair("asks_the_runtime", "pass"), Pair("Launchers::fixed", "pass"),
                           Pair("Launchers::adding", "skipped"), Pair("takes_vectors", "pass"),
                           Pair("overflows", "wrong")));
  EXPECT_THAT(statuses_in(ran, 1), testing::IsSupersetOf({Pair("Launchers::adding", "pass"),
                                                          Pair("Launchers::fixed", "skipped")}));
  EXPECT_THAT(ran.out, HasSubstr("so it needs --beta 1"));
  EXPECT_THAT(ran.err, HasSubstr("stream>>>((const uint4*)A, (const uint4*)B, C, n)"));
  const std::string reason = to_text(ran.record_of("overflows")["reason"]);
  EXPECT_THAT(reason, AllOf(HasSubstr("a value overflows"), Not(HasSubstr("guess")),
                            Not(HasSubstr("outside"))));
}

using EmulatedForms = CpuTest;

TEST_F(EmulatedForms, TheTextOfAFileChoosesItsGpu) {
  write("amd.cu", "#include <hip/hip_runtime.h>\n" +
                      plain_kernel("wide", "warpSize - __AMDGCN_WAVEFRONT_SIZE + warpSize - 64"));
  write("older.hip", "#ifdef __gfx90a__\n" + plain_kernel("older") + "#endif\n");
  const Ran ran = on_cpu("--kernel amd.cu --kernel older.hip --n 8 --no-vendor");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass"));
  EXPECT_EQ(ran.record_of("older")["provenance"]["arch"], "gfx90a");
}

TEST_F(EmulatedForms, ACallWithNoSizesTakesAnyShapeAndATemplateEachTypeOfC) {
  write("k.cu", R"(#include <cuda_fp16.h>
template <class T, class Out> __global__ void fixed(const T* a, const T* b, Out* c) {
  float sum = 0;
  for (int i = 0; i < 5; ++i) sum += float(a[threadIdx.y * 5 + i]) * float(b[i * 3 + threadIdx.x]);
  c[threadIdx.y * 3 + threadIdx.x] = sum;
})");
  const Ran ran = on_cpu(
      "--kernel k.cu --call 'fixed<<<1, dim3(n, m)>>>(A, B, C)' --shapes 4x3x5 --dtype f16 "
      "--c-dtype same,f32 --no-vendor");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass")) << ran.out << ran.err;
}

TEST_F(EmulatedForms, LanesThatRelyOnMovingInStepAreNotCalledWrong) {
  write("k.hip", R"(__global__ void passes_on(const float* a, const float* b, float* c, int n) {
  __shared__ float sums[64];
  const int at = threadIdx.x, other = 63 - at;
  sums[other] = 0;
  for (int i = 0; i < n; ++i) sums[other] += a[other / n * n + i] * b[i * n + other % n];
  c[at] = sums[at];
})");
  const Ran ran =
      on_cpu("--kernel k.hip --call 'passes_on<<<1, 64>>>(A, B, C, n)' --n 8 --no-vendor");
  EXPECT_THAT(ran.column("status"), ElementsAre("skipped"));
  EXPECT_THAT(ran.out, HasSubstr("must move in step"));
}

TEST_F(EmulatedForms, AWmmaStoreDoesNotOrderMemory) {
  write("k.cu", R"(#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void staged(const half* a, const half* b, float* c, int n) {
  __shared__ __align__(32) float tile[256];
  fragment<matrix_a, 16, 16, 16, half, row_major> x;
  fragment<matrix_b, 16, 16, 16, half, row_major> y;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  load_matrix_sync(x, a, n);
  load_matrix_sync(y, b, n);
  mma_sync(sums, x, y, sums);
  store_matrix_sync(tile, sums, 16, mem_row_major);
  for (int i = threadIdx.x; i < 256; i += 32) c[i] = tile[i];
})");
  const Ran ran =
      run("check --device cpu --kernel k.cu --call 'staged<<<1, 32>>>(A, B, C, n)' --n 16 --inputs "
          "uniform");
  EXPECT_THAT(ran.out, AllOf(HasSubstr("k.cu:13: warning: race"), HasSubstr("k.cu:14: thread")));
}

using HostForms = CpuTest;

constexpr const char* kBlas = R"(
typedef float real;
typedef enum { CblasRowMajor = 101, CblasColMajor } CBLAS_ORDER;
typedef enum { CblasNoTrans = 111, CblasTrans } CBLAS_TRANSPOSE;
#define OPERANDS real alpha, const real* restrict a, int lda, const real* b, int ldb, real beta, real* c, int ldc
void cblas(CBLAS_ORDER order, CBLAS_TRANSPOSE ta, CBLAS_TRANSPOSE tb, int m, int n, int k, OPERANDS) {
  const int by_rows = order == CblasRowMajor;
  for (int i = 0; i < m; ++i) for (int j = 0; j < n; ++j) {
    real sum = 0, *out = by_rows ? &c[i * ldc + j] : &c[j * ldc + i];
    for (int p = 0; p < k; ++p)
      sum += a[by_rows == (ta == CblasNoTrans) ? i * lda + p : p * lda + i] * b[by_rows == (tb == CblasNoTrans) ? p * ldb + j : j * ldb + p];
    *out = alpha * sum + beta * *out;
  }
}
void fortran_(const char* ta, const char* tb, const int* m, const int* n, const int* k, const real* alpha, const real* a,
              const int* lda, const real* b, const int* ldb, const real* beta, real* c, const int* ldc) {
  cblas(CblasColMajor, *ta == 'N' ? CblasNoTrans : CblasTrans, *tb == 'N' ? CblasNoTrans : CblasTrans, *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc);
}
void plain(int m, int n, int k, OPERANDS) { cblas(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc); }
void square(const real* a, const real* b, real* c, int size) { plain(size, size, size, 1, a, size, b, size, 0, c, size); }
)";

TEST_F(HostForms, EachOfBlassArgumentListsGetsARealSpeedInASourceOrAHeader) {
  for (const std::string file : {"blas.c", "blas.h"}) {
    write(file, kBlas);
    const Ran ran = on_cpu("--kernel '" + file + ":*' --n 9 --no-vendor");
    EXPECT_THAT(ran.column("variant"), ElementsAre("cblas", "fortran_", "plain", "square"))
        << ran.err;
    for (const Record& record : ran.records()) EXPECT_GT(record["gflops"], 0) << record;
  }
  EXPECT_THAT(on_cpu("--kernel blas.c --n 9 --no-vendor").column("variant"),
              ElementsAre("fortran_", "square"));
  for (const std::string name : {"cblas", "fortran_"})
    EXPECT_THAT(
        on_cpu("check --no-access-checks --shapes 5x4x3 --kernel blas.c:" + name).column("status"),
        AllOf(testing::SizeIs(testing::Gt(50)), AllAre("pass")));
}

TEST_F(HostForms, ThreadsAreUsedOnlyWhenAskedForAndKeepToAMultiple) {
  write("f.c", "#include <stdint.h>\n" + host_function("fours", kHostProduct, "C[0] += N % 4"));
  EXPECT_EQ(on_cpu("check --kernel f.c --n 8 --no-access-checks").exit_code, 0);
  EXPECT_EQ(on_cpu("--kernel f.c --n 20 --multiple 4 --threads 3").exit_code, 0);
}

#ifdef __x86_64__
TEST_F(HostForms, IntrinsicsNeedNoFlag) {
  if (!__builtin_cpu_supports("avx")) GTEST_SKIP() << "this needs AVX";
  write("f.c", "#include <immintrin.h>\n#include <stdint.h>\n" +
                   host_function("wide", kHostProduct, "C[0] += _mm256_setzero_pd()[1]"));
  EXPECT_EQ(on_cpu("--kernel f.c --n 8").record_of("wide")["status"], "pass");
}
#endif

}  // namespace
}  // namespace gemmlab
