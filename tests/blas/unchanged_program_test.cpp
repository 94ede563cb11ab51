// An ordinary cuBLAS program, which must behave under the preload as it does without it. Each trial
// has a process of its own, as what has been loaded and allocated before matters.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <atomic>
#include <cfenv>
#include <cfloat>
#include <cmath>
#include <random>
#include <thread>

namespace {

using namespace std::chrono_literals;

constexpr int kSide = 4096;

#define DRIVER_(name) \
  reinterpret_cast<decltype(&name)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), STRING_OF_(name)))
#define STRING_OF_(name) #name

// Each column is a line. With `has_rare_line`, the first has too few values for the INT8 route.
double* matrix(int side, unsigned seed = 1, bool has_rare_line = false) {
  std::vector<double> values(std::size_t{1} * side * side);
  std::mt19937_64 random(seed);
  for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  for (int i = 2; has_rare_line && i < side; ++i) values[i] = 0;
  values[0] = has_rare_line ? 1e-40 : values[0];
  double* on_device = nullptr;
  EXPECT_EQ(cudaMalloc(&on_device, values.size() * sizeof(double)), cudaSuccess);
  cudaMemcpy(on_device, values.data(), values.size() * sizeof(double), cudaMemcpyDefault);
  cudaDeviceSynchronize();
  return on_device;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

cudaStream_t stream_with_multiprocessors(unsigned count) {
  CUdevResource all{}, part{};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx context = nullptr;
  CUstream stream = nullptr;
  unsigned groups = 1;
  DRIVER_(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM);
  DRIVER_(cuDevSmResourceSplitByCount)(&part, &groups, &all, nullptr, 0, count);
  DRIVER_(cuDevResourceGenerateDesc)(&description, &part, 1);
  DRIVER_(cuGreenCtxCreate)(&context, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  EXPECT_EQ(DRIVER_(cuGreenCtxStreamCreate)(&stream, context, CU_STREAM_NON_BLOCKING, 0),
            CUDA_SUCCESS);
  return stream;
}

bool is_close(const std::vector<double>& ours, const std::vector<double>& vendors) {
  return std::ranges::equal(
      ours, vendors, [](double one, double other) { return std::fabs(one - other) < 1e-10; });
}

// Each trial runs with each of these.
enum class Routine : std::uint8_t { kDgemm, kZgemm, kLtWithBias };
Routine routine = Routine::kDgemm;

// The function that the program calls, or with `is_vendors` the one that the preload hides.
template <class Function>
Function* function(Function* called, const char* name, bool is_vendors) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(cublasSetStream), &library);
  return is_vendors ? reinterpret_cast<Function*>(dlsym(dlopen(library.dli_fname, RTLD_NOW), name))
                    : called;
}
constexpr bool kByTheVendor = true;

// C = Aᵀ A, on a stream of its own. The complex product reads the same memory, and has half the
// rows.
struct Queue {
  explicit Queue(int its_side, cudaStream_t its_stream = new_stream(), bool has_rare_line = false)
      : side(its_side), stream(its_stream), a(matrix(side, 1, has_rare_line)), c(matrix(side, 2)) {
    cublasCreate(&handle);
    cublasSetStream(handle, stream);
    cudaMalloc(&zeros, side * sizeof(double));
    cudaMemset(zeros, 0, side * sizeof(double));
    cudaStreamSynchronize(nullptr);
  }

  // Of the first `used` rows and columns.
  void start(int used, bool is_vendors = false) const {
    EXPECT_EQ(routine == Routine::kLtWithBias ? start_with_bias(used, is_vendors)
                                              : start_gemm(used, is_vendors),
              CUBLAS_STATUS_SUCCESS);
  }
  void run(int used) const {
    start(used);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  }

  [[nodiscard]] std::vector<double> result(bool is_vendors = false) const {
    std::vector<double> values(std::size_t{1} * side * side);
    start(side, is_vendors);
    cudaMemcpyAsync(values.data(), c, values.size() * sizeof(double), cudaMemcpyDefault, stream);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    return values;
  }

  // It must be right. The route shows in the diagonal, whose entries are long sums of squares: a
  // native sum drifts by several units in the last place, and an exact one does not.
  [[nodiscard]] bool takes_the_int8_route() const {
    const std::vector<double> ours = result();
    EXPECT_TRUE(is_close(ours, result(kByTheVendor)));
    std::vector<double> lines(ours.size());
    cudaMemcpy(lines.data(), a, lines.size() * sizeof(double), cudaMemcpyDefault);
    int almost_exact = 0;
    const int parts = routine == Routine::kZgemm ? 2 : 1;
    for (std::int64_t i = 0; i < side / parts; ++i) {
      long double sum = 0;
      for (std::int64_t at = i * side; at < (i + 1) * side; ++at)
        sum += 1.0L * lines[at] * lines[at];
      if (std::fabs(ours[i * side + parts * i] - sum) <= sum * DBL_EPSILON) ++almost_exact;
    }
    return almost_exact > 0.7 * side / parts;
  }

  [[nodiscard]] cublasStatus_t start_gemm(int used, bool is_vendors) const {
    const cuDoubleComplex one{1, 0}, zero{0, 0};
    if (routine == Routine::kDgemm) {
      return function(cublasDgemm, "cublasDgemm_v2", is_vendors)(handle, CUBLAS_OP_T, CUBLAS_OP_N,
                                                                 used, used, used, &one.x, a, side,
                                                                 a, side, &zero.x, c, side);
    }
    const auto* lines = reinterpret_cast<const cuDoubleComplex*>(a);
    const int half = (used + 1) / 2, pitch = side / 2;
    return function(cublasZgemm, "cublasZgemm_v2", is_vendors)(
        handle, CUBLAS_OP_C, CUBLAS_OP_N, half, used, half, &one, lines, pitch, lines, pitch, &zero,
        reinterpret_cast<cuDoubleComplex*>(c), pitch);
  }

  [[nodiscard]] cublasStatus_t start_with_bias(int used, bool is_vendors) const {
    cublasLtMatmulDescOpaque_t operation{};
    cublasLtMatrixLayoutOpaque_t layout{};
    cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_64F, CUDA_R_64F);
    cublasLtMatrixLayoutInit(&layout, CUDA_R_64F, used, used, side);
    const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
      cublasLtMatmulDescSetAttribute(&operation, attribute, static_cast<void*>(&value),
                                     sizeof value);
    };
    set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, zeros);
    const double one = 1, zero = 0;
    return function(cublasLtMatmul, "cublasLtMatmul", is_vendors)(
        reinterpret_cast<cublasLtHandle_t>(handle), &operation, &one, a, &layout, a, &layout, &zero,
        c, &layout, c, &layout, nullptr, nullptr, 0, stream);
  }

  int side;
  cudaStream_t stream;
  double *a, *c, *zeros = nullptr;
  cublasHandle_t handle = nullptr;
};

// Keeps a stream waiting for the host while it lives. It gives up in the end, so that no test
// hangs.
class WaitForHost {
 public:
  explicit WaitForHost(cudaStream_t stream) : stream_(stream) {
    const auto wait = [](void* own) {
      auto& self = *static_cast<WaitForHost*>(own);
      for (int turns = 0; turns < 5000 && !self.is_over_; ++turns) std::this_thread::sleep_for(1ms);
      self.is_over_ = true;
    };
    cudaLaunchHostFunc(stream, wait, this);
  }
  WaitForHost(const WaitForHost&) = delete;
  WaitForHost& operator=(const WaitForHost&) = delete;
  ~WaitForHost() {
    EXPECT_FALSE(is_over_.exchange(true)) << "the program would have hung";
    cudaStreamSynchronize(stream_);
  }

 private:
  cudaStream_t stream_;
  std::atomic<bool> is_over_ = false;
};

// By the driver, which the preload does not stand before.
std::size_t free_bytes() {
  std::size_t free = 0, total = 0;
  DRIVER_(cuMemGetInfo)(&free, &total);
  return free;
}

constexpr std::size_t kSlack = 128 << 20;

// A child's failures are not printed for it.
[[noreturn]] void run_and_exit(void (*trial)(), Routine its_routine) {
  routine = its_routine;
  trial();
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  std::exit(result.Failed() ? 1 : 0);
}

class UnchangedProgramDeathTest : public testing::TestWithParam<Routine> {};
INSTANTIATE_TEST_SUITE_P(With, UnchangedProgramDeathTest,
                         testing::Values(Routine::kDgemm, Routine::kZgemm, Routine::kLtWithBias));

#define TRIAL(name)                                                                      \
  void name##_trial();                                                                   \
  TEST_P(UnchangedProgramDeathTest, name) {                                              \
    EXPECT_EXIT(run_and_exit(name##_trial, GetParam()), testing::ExitedWithCode(0), ""); \
  }                                                                                      \
  void name##_trial()

TRIAL(AProductEndsWhileAnotherStreamWaitsWithItsWorkspace) {
  const Queue blocked(2 * kSide), running(2 * kSide);
  const WaitForHost wait(blocked.stream);
  blocked.start(2 * kSide);
  running.run(2 * kSide);
}

// Every call is taken, as cuBLAS itself waits when it first needs one of its kernels.
TRIAL(NewKernelsAndALargerWorkspaceWaitForNoOtherStream) {
  setenv("GEMMLAB_PRELOAD", "all", 1);
  const Queue running(2 * kSide);
  const WaitForHost wait(new_stream());
  for (const int used : {1, 64, 500, 1000, 3001, 2 * kSide}) running.run(used);
}

TRIAL(MemoryThatWasFreeBeforeAProductIsThereAfterIt) {
  const Queue queue(2 * kSide);
  const std::size_t before = free_bytes();
  queue.run(2 * kSide);
  ASSERT_LT(free_bytes(), before - kSlack) << "the call was not taken";
  void* rest = nullptr;
  EXPECT_EQ(cudaMalloc(&rest, before - kSlack), cudaSuccess);
  cudaFree(rest);

  queue.run(2 * kSide);
  std::size_t counted = 0, total = 0;
  cudaMemGetInfo(&counted, &total);
  EXPECT_GT(counted, before - kSlack);

  queue.run(2 * kSide);
  for (int turns = 0; turns < 1000 && free_bytes() < before - kSlack; ++turns)
    std::this_thread::sleep_for(10ms);
  EXPECT_GT(free_bytes(), before - kSlack);
}

TRIAL(AFullDeviceStillGetsItsProductAndThenTheUsualBits) {
  const Queue queue(kSide);
  const std::vector<double> vendors = queue.result(kByTheVendor);
  void* rest = nullptr;
  ASSERT_EQ(cudaMalloc(&rest, free_bytes() - kSlack / 4), cudaSuccess);
  EXPECT_TRUE(is_close(queue.result(), vendors));
  cudaFree(rest);
  EXPECT_TRUE(queue.takes_the_int8_route());
}

TRIAL(OtherWorkChangesNoBit) {
  const Queue hog(2 * kSide, stream_with_multiprocessors(40)), neighbour(kSide);
  for (const bool has_rare_line : {false, true}) {
    const Queue queue(kSide, new_stream(), has_rare_line);
    ASSERT_TRUE(queue.takes_the_int8_route());
    const std::vector<double> alone = queue.result();
    for (int round = 0; round < 5; ++round) {
      hog.start(2 * kSide, kByTheVendor);
      neighbour.start(kSide);
      EXPECT_TRUE(queue.result() == alone);
    }
  }
}

TRIAL(AStreamMayOwnAPartOfTheCard) {
  for (const unsigned count : {16, 64})
    EXPECT_TRUE(Queue(kSide, stream_with_multiprocessors(count), true).takes_the_int8_route());
}

TRIAL(TheDeviceMayBeReset) {
  EXPECT_TRUE(Queue(kSide).takes_the_int8_route());
  cudaDeviceReset();
  EXPECT_TRUE(Queue(kSide).takes_the_int8_route());
}

TRIAL(PlanningRaisesNoFloatingPointException) {
  const Queue queue(kSide);
  std::feclearexcept(FE_ALL_EXCEPT);
  queue.start(kSide);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
}

TRIAL(AWishForNativeArithmeticIsHonoured) {
  setenv("CUBLAS_EMULATE_DOUBLE_PRECISION", "0", 1);
  EXPECT_FALSE(Queue(kSide).takes_the_int8_route());
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  testing::InitGoogleTest(&argc, argv);
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  return major == 9 ? RUN_ALL_TESTS() : kSkipped;
}
