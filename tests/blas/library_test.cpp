// BLAS's contract, on the backend that the environment picks.
#include <gmock/gmock.h>

#include <pthread.h>

#include <array>
#include <cfenv>
#include <cmath>
#include <complex>
#include <random>
#include <thread>

#include "device_memory.hpp"

namespace gemmlab {
namespace {

struct Product {
  int m, n, k;
  char transa = 'N', transb = 'N';
  double alpha = 2, beta = -3;
  int pad = 0;
  std::array<int, 3> offsets = {};  // of A, B and C, in elements
};

// Small whole numbers, so that each kernel's result is exact. All around them is NaN.
template <class T>
struct Matrix {
  Matrix(int rows, int columns, bool is_transposed, int pad, int its_offset, bool is_read)
      : pitch(std::max(1, is_transposed ? columns : rows) + pad),
        down(is_transposed ? pitch : 1),
        across(is_transposed ? 1 : pitch),
        offset(its_offset),
        values(offset + pitch * (is_transposed ? rows : columns) + 1, NAN) {
    std::minstd_rand random(rows + 3 * columns + pad);
    for (int i = 0; is_read && i < rows * columns; ++i)
      at(i % rows, i / rows) = static_cast<T>(static_cast<int>(random() % 7) - 3);
  }
  T& at(int row, int column) { return values[offset + row * down + column * across]; }

  std::int64_t pitch, down, across, offset;
  std::vector<T> values;
};

template <class T>
class Trial {
 public:
  explicit Trial(const Product& p)
      : p_(p),
        a(p.m, p.k, p.transa != 'N', p.pad, p.offsets[0], p.alpha != 0),
        b(p.k, p.n, p.transb != 'N', p.pad, p.offsets[1], p.alpha != 0),
        c(p.m, p.n, false, p.pad, p.offsets[2], p.beta != 0) {}

  void upload() {
    for (Matrix<T>* matrix : {&a, &b, &c})
      arrays_.push_back(std::make_shared<DeviceArray<T>>(matrix->values));
  }

  // Returns the kernel's name.
  std::string launch(void* stream = nullptr) {
    const auto call = [&](auto gemm) {
      return gemm(p_.transa, p_.transb, p_.m, p_.n, p_.k, p_.alpha, arrays_[0]->start() + a.offset,
                  a.pitch, arrays_[1]->start() + b.offset, b.pitch, p_.beta,
                  arrays_[2]->start() + c.offset, c.pitch, stream);
    };
    if constexpr (sizeof(T) == 8) {
      EXPECT_EQ(call(gemmlab_dgemm), GEMMLAB_SUCCESS) << gemmlab_last_message();
    } else {
      EXPECT_EQ(call(gemmlab_sgemm), GEMMLAB_SUCCESS) << gemmlab_last_message();
    }
    return gemmlab_last_message();
  }

  // Of a large C, only some entries are multiplied out. The others must at least be whole numbers.
  void expect_right(void* stream = nullptr) {
    const std::vector<T>& got = arrays_[2]->fetch(stream);
    const int step = 1.0 * p_.m * p_.n * p_.k > 1e7 ? 1009 : 1;
    for (int i = 0; i < p_.m * p_.n; ++i) {
      T& entry = c.at(i % p_.m, i / p_.m);
      const T result = got[&entry - c.values.data()];
      entry = i % step == 0        ? expected(i % p_.m, i / p_.m)
              : std::isnan(result) ? 0
                                   : std::round(result);
    }
    const auto same = [](T one, T other) {
      return one == other || (std::isnan(one) && std::isnan(other));
    };
    const auto [wrong, wanted] = std::ranges::mismatch(got, c.values, same);
    EXPECT_TRUE(wrong == got.end())
        << *wrong << " for " << *wanted << " at " << wrong - got.begin() << " of " << p_.m << "x"
        << p_.n << "x" << p_.k << " " << p_.transa << p_.transb << ", pad " << p_.pad << ", "
        << sizeof(T) << " bytes, by " << gemmlab_last_message();
  }

  std::string run(void* stream = nullptr) {
    upload();
    std::string kernel = launch(stream);
    expect_right(stream);
    return kernel;
  }

 private:
  T expected(int row, int column) {
    double sum = 0;
    for (int i = 0; p_.alpha != 0 && i < p_.k; ++i) sum += a.at(row, i) * b.at(i, column);
    return p_.alpha * sum + (p_.beta != 0 ? p_.beta * c.at(row, column) : 0);
  }

  Product p_;
  std::vector<std::shared_ptr<DeviceArray<T>>> arrays_;

 public:
  Matrix<T> a, b, c;
};

std::string try_both_types(const Product& product, void* stream = nullptr) {
  Trial<float>(product).run(stream);
  return Trial<double>(product).run(stream);
}

std::string variable(const char* name) { return getenv(name) != nullptr ? getenv(name) : ""; }
bool has_workspace() { return variable("GEMMLAB_WORKSPACE_MIB") != "0"; }
bool is_emulated() { return variable("GEMMLAB_BLAS_BACKEND") == "emulated"; }

void* new_stream() {
  constexpr unsigned kNonBlocking = 1;
  void* stream = nullptr;
  runtime("StreamCreateWithFlags", &stream, kNonBlocking);
  return stream;
}

TEST(Blas, EachTransposeAndPitchIsRight) {
  for (const char transa : {'N', 'T'}) {
    for (const char transb : {'N', 'c'}) {
      for (const auto& [m, n, k] : {std::array{1, 1, 1}, {1, 40, 9}, {37, 1, 50}, {34, 18, 22}})
        try_both_types({m, n, k, transa, transb, 2, -3, m % 3});
    }
  }
}

// C = alpha Aᵀ B - C for three matrices that lie at odd distances, by strides or by pointers.
void expect_batch_right(int m, int n, int k, double alpha, bool is_listed) {
  constexpr int kCount = 3;
  const std::array<std::int64_t, 3> strides{m * k + 1, 0, m * n + 3};
  std::vector<double> a(kCount * strides[0]), b(k * n + 1), c(kCount * strides[2]);
  std::minstd_rand random(m);
  for (std::vector<double>* values : {&a, &b, &c})
    std::ranges::generate(*values, [&] { return static_cast<int>(random() % 7) - 3; });
  std::array<DeviceArray<double>, 3> operands{DeviceArray(a), DeviceArray(b), DeviceArray(c)};
  std::vector<double*> pointers;
  for (int i = 0; i < 3 * kCount; ++i)
    pointers.push_back(operands[i / kCount].start() + i % kCount * strides[i / kCount]);
  const DeviceArray<double*> lists(pointers);
  double** list = lists.start();
  const int pitch = std::max(k, 1);
  ASSERT_EQ(is_listed ? gemmlab_dgemm_batched('T', 'N', m, n, k, alpha, list, pitch, list + kCount,
                                              pitch, -1, list + 2 * kCount, m, kCount, nullptr)
                      : gemmlab_dgemm_strided_batched('T', 'N', m, n, k, alpha, operands[0].start(),
                                                      pitch, strides[0], operands[1].start(), pitch,
                                                      0, -1, operands[2].start(), m, strides[2],
                                                      kCount, nullptr),
            GEMMLAB_SUCCESS)
      << gemmlab_last_message();
  for (int entry = 0; entry < kCount * m * n; ++entry) {
    const int matrix = entry / (m * n), row = entry % m, column = entry / m % n;
    double& result = c[matrix * strides[2] + column * m + row];
    result = -result;
    for (int i = 0; i < k; ++i)
      result += alpha * a[matrix * strides[0] + row * k + i] * b[column * k + i];
  }
  EXPECT_EQ(operands[2].fetch(nullptr), c)
      << m << "x" << n << "x" << k << " by " << gemmlab_last_message();
}

TEST(Blas, ABatchIsRightByStridesAndByPointers) {
  for (const bool is_listed : {false, true}) {
    for (const auto& [m, n, k] : {std::array{5, 3, 7}, {20, 33, 40}, {71, 9, 5}, {4, 4, 0}})
      expect_batch_right(m, n, k, 2, is_listed);
    expect_batch_right(5, 3, 7, 0, is_listed);
  }
}

// Two products of whole numbers. Each operand starts one part past an aligned place if `offset`.
template <class T>
struct ComplexBatch {
  using Z = std::complex<T>;
  static constexpr int kM = 9, kN = 5, kK = 7, kPitch = 10, kStride = 100;
  char transa, transb;
  Z alpha, beta;
  int offset;

  static Z* entries(T* parts) { return reinterpret_cast<Z*>(parts); }

  static Z entry(const Z* matrix, char operation, int row, int column) {
    const Z stored = matrix[operation == 'N' ? row + column * kPitch : column + row * kPitch];
    return operation == 'C' ? std::conj(stored) : stored;
  }

  void expect_right(bool is_listed) const {
    std::minstd_rand random(transa + 3 * transb);
    std::vector<T> parts(12 * kStride + 1);
    for (T& part : parts) part = static_cast<T>(static_cast<int>(random() % 7) - 3);
    DeviceArray<T> on_device(parts);
    Z* start = entries(on_device.start() + offset);
    std::vector<void*> starts(6);
    for (int i = 0; i < 6; ++i) starts[i] = start + i * kStride;
    const DeviceArray<void*> lists(starts);
    EXPECT_EQ(
        is_listed
            ? (sizeof(T) == 8 ? gemmlab_zgemm_batched : gemmlab_cgemm_batched)(
                  transa, transb, kM, kN, kK, &alpha, lists.start(), kPitch, lists.start() + 2,
                  kPitch, &beta, lists.start() + 4, kPitch, 2, nullptr)
            : (sizeof(T) == 8 ? gemmlab_zgemm_strided_batched : gemmlab_cgemm_strided_batched)(
                  transa, transb, kM, kN, kK, &alpha, starts[0], kPitch, kStride, starts[2], kPitch,
                  kStride, &beta, starts[4], kPitch, kStride, 2, nullptr),
        GEMMLAB_SUCCESS);
    EXPECT_EQ((sizeof(T) == 8 ? gemmlab_zgemm : gemmlab_cgemm)(transa, transb, kM, kN, kK, &alpha,
                                                               starts[0], kPitch, starts[2], kPitch,
                                                               &beta, starts[4], kPitch, nullptr),
              GEMMLAB_SUCCESS);
    for (const int matrix : {0, 1, 0}) multiply(entries(parts.data() + offset) + matrix * kStride);
    EXPECT_EQ(on_device.fetch(nullptr), parts)
        << transa << transb << alpha << beta << offset << is_listed;
  }

  void multiply(Z* a) const {
    for (int i = 0; i < kM * kN; ++i) {
      Z sum = 0;
      for (int l = 0; l < kK; ++l)
        sum += entry(a, transa, i % kM, l) * entry(a + 2 * kStride, transb, l, i / kM);
      Z& c = a[4 * kStride + i % kM + i / kM * kPitch];
      c = alpha * sum + beta * c;
    }
  }
};

TEST(Blas, AComplexProductIsRightForEachOperationScalarAndAlignment) {
  constexpr std::array<std::complex<float>, 5> kScalars{{{0, 0}, {1, 0}, {-2, 0}, {0, 1}, {2, -3}}};
  for (int i = 0; i < 50; ++i) {
    const char transa = "NTC"[i % 3], transb = "NTC"[i / 3 % 3];
    const auto alpha = kScalars.at(i % 5), beta = kScalars.at(i / 5 % 5);
    ComplexBatch<double>{transa, transb, alpha, beta, i % 2}.expect_right(i % 7 == 0);
    ComplexBatch<float>{transa, transb, alpha, beta, 1 - i % 2}.expect_right(i % 7 == 1);
  }
  float x[2] = {};
  EXPECT_EQ(gemmlab_cgemm('N', 'N', 1, 1, 1, nullptr, x, 1, x, 1, x, x, 1, nullptr), 6);
}

TEST(Blas, ABadArgumentOfABatchHasItsOwnNumber) {
  const DeviceArray<float> values(std::vector<float>(8));
  float* x = values.start();
  const auto strided = [&](std::int64_t ldb, std::int64_t ldc, std::int64_t stride_c,
                           std::int64_t count) {
    return gemmlab_sgemm_strided_batched('N', 'N', 1, 1, 1, 1, x, 1, 0, x, ldb, 0, 0, x + 4, ldc,
                                         stride_c, count, nullptr);
  };
  EXPECT_EQ(strided(0, 1, 1, 2), 11);
  EXPECT_EQ(strided(1, 0, 1, 2), 15);
  EXPECT_EQ(strided(1, 1, 0, 2), 16);
  EXPECT_EQ(strided(1, 1, 1, -1), 17);
  EXPECT_EQ(strided(1, 1, 0, 0), GEMMLAB_SUCCESS);
  EXPECT_EQ(gemmlab_sgemm_batched('N', 'N', 1, 1, 1, 1, nullptr, 1, nullptr, 1, 0, nullptr, 1, -1,
                                  nullptr),
            14);
}

TEST(Blas, PointersNeedOnlyTheAlignmentOfTheirElements) {
  std::vector<std::array<int, 3>> shapes{{32, 24, 16}};
  if (on_gpu())
    shapes.insert(shapes.end(),
                  {{1, 512, 2048}, {512, 768, 256}, {64, 64, 16384}, {2304, 2048, 2048}});
  for (const auto& [m, n, k] : shapes) {
    char transa = 'N';
    for (const auto offsets : {std::array{1, 0, 0}, {0, 3, 0}, {0, 0, 1}, {2, 2, 2}, {4, 4, 4}}) {
      transa = transa == 'N' ? 'T' : 'N';
      const std::string kernel = try_both_types({m, n, k, transa, 'N', 2, -3, 4, offsets});
      if (kernel != "host_simd" && offsets[0] == 1) {
        EXPECT_EQ(kernel == "matmul_naive", !has_workspace()) << kernel;
      }
    }
  }
}

TEST(Blas, WhatIsMultipliedByZeroIsNotRead) {
  for (const int offset : {0, 1}) try_both_types({20, 30, 10, 'N', 'T', 2, 0, 2, {0, 0, offset}});
  EXPECT_EQ(try_both_types({20, 30, 10, 'N', 'T', 0, -3, 1}), "scale");
  EXPECT_EQ(try_both_types({70, 3, 10, 'T', 'N', 0, 0}), "scale");
}

TEST(Blas, AnEmptySumStillScalesC) {
  EXPECT_EQ(try_both_types({5, 300, 0}), "scale");
  EXPECT_EQ(try_both_types({5, 300, 0, 'N', 'N', 2, 1}), "none");
  EXPECT_EQ(gemmlab_dgemm('N', 'N', 0, 4, 4, 1, nullptr, 1, nullptr, 4, 0, nullptr, 1, nullptr), 0);
}

TEST(Blas, NanSpreadsEvenThroughZeros) {
  const int side = on_gpu() ? 2304 : 20;
  Trial<double> trial({side, side, side, 'N', 'N', 1, 0});
  DeviceArray<double> b(trial.b.values), c(trial.c.values);
  trial.a.at(3, 5) = NAN;
  const DeviceArray<double> a(trial.a.values);
  ASSERT_EQ(gemmlab_dgemm('N', 'N', side, side, side, 1, a.start(), side, b.start(), side, 0,
                          c.start(), side, nullptr),
            0);
  const std::vector<double>& got = c.fetch(nullptr);
  int misplaced = 0;
  for (int i = 0; i < side * side; ++i) misplaced += std::isnan(got[i]) != (i % side == 3) ? 1 : 0;
  EXPECT_EQ(misplaced, 0);
}

TEST(Blas, TheFirstBadArgumentIsNamedByItsNumber) {
  std::array<double, 16> x{};
  double* p = x.data();
  EXPECT_EQ(gemmlab_dgemm('X', 'X', -1, 2, 2, 1, p, 2, p, 2, 0, p, 2, nullptr), 1);
  EXPECT_EQ(gemmlab_dgemm('n', '\0', 2, 2, 2, 1, p, 2, p, 2, 0, p, 2, nullptr), 2);
  EXPECT_EQ(gemmlab_dgemm('N', 'N', -1, -1, 2, 1, p, 2, p, 2, 0, p, 2, nullptr), 3);
  EXPECT_EQ(gemmlab_dgemm('N', 'N', 2, 1LL << 31, 2, 1, p, 2, p, 2, 0, p, 2, nullptr), 4);
  EXPECT_EQ(gemmlab_dgemm('N', 'N', 2, 2, -1, 1, p, 2, p, 2, 0, p, 2, nullptr), 5);
  EXPECT_EQ(gemmlab_dgemm('N', 'N', 2, 2, 2, 1, nullptr, 2, p, 2, 0, p, 2, nullptr), 7);
  EXPECT_EQ(gemmlab_dgemm('T', 'N', 2, 2, 3, 1, p, 2, p, 3, 0, p, 2, nullptr), 8);
  EXPECT_EQ(gemmlab_dgemm('N', 'T', 2, 3, 2, 1, p, 2, p, 2, 0, p, 2, nullptr), 10);
  EXPECT_EQ(gemmlab_dgemm('N', 'N', 0, 2, 2, 1, p, 1, p, 2, 0, p, 0, nullptr), 13);
  EXPECT_THAT(gemmlab_last_message(), testing::HasSubstr("ldc"));
}

TEST(Blas, ManyThreadsAndStreamsMayCallAtOnce) {
  if (is_emulated()) GTEST_SKIP() << "the emulation serves one thread";
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 6; ++thread) {
    threads.emplace_back([thread] {
      // Each has other data, and on a GPU needs a workspace.
      const int side = (on_gpu() ? 2048 : 90) + 2 * thread;
      Trial<double> trial({side, side, side, 'N', 'T', 2, 0, 0, {thread % 2, 0, 0}});
      void* stream = new_stream();
      trial.upload();
      for (int again = 0; again < 20; ++again) trial.launch(stream);
      trial.expect_right(stream);
    });
  }
}

TEST(Blas, ALargeProductKeepsToItsWorkspaceAndItsArithmetic) {
  if (!on_gpu()) GTEST_SKIP() << "this needs a GPU";
  const auto free_mib = [] {
    std::size_t free = 0, total = 0;
    runtime("MemGetInfo", &free, &total);
    return static_cast<int>(free >> 20);
  };
  // With little workspace, the first is halved along C and the second along k.
  for (const Product& product : {Product{6000, 5000, 3000}, Product{2100, 2000, 9001, 'T'}}) {
    Trial<double> trial(product);
    // The first launch loads the kernels' code, which takes memory too.
    Trial<double> first(product);
    first.upload();
    static_cast<void>(first.launch());
    trial.upload();
    gemmlab_release_workspace();
    const int free_before = free_mib();
    const std::string kernel = trial.launch();
    const int held = free_before - free_mib();
    trial.expect_right();
    const std::string limit = variable("GEMMLAB_WORKSPACE_MIB");
    EXPECT_LE(held, limit.empty() ? 4096 : std::stoi(limit) + 32);  // the driver rounds up
    if (kernel == "matmul_ozaki") {
      EXPECT_GT(held, 0);
      EXPECT_EQ(variable("GEMMLAB_NATIVE"), "");
    }
    gemmlab_release_workspace();
    EXPECT_EQ(free_mib(), free_before);
  }
}

TEST(Blas, ALongSumIsHalvedUntilItsCopiesFit) {
  if (variable("GEMMLAB_WORKSPACE_MIB") != "1") GTEST_SKIP() << "this needs a workspace of 1 MiB";
  EXPECT_NE(Trial<double>({16, 16, 9000, 'N', 'T', 2, -3, 0, {1, 1, 0}}).run(), "matmul_naive");
}

// Each has a shape of its own, so that it is planned afresh.
void multiply_once_more() {
  static int side = on_gpu() ? 2304 : 20;
  side += 2;
  Trial<double>({side, side, side}).run();
  if (testing::Test::HasFailure()) _exit(1);
}

TEST(BlasDeathTest, AnExitHandlerMayMultiply) {
  if (is_emulated()) GTEST_SKIP() << "the emulation has ended by then";
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  const auto program = [] {
    runtime("Free", nullptr);  // The program's own runtime must outlast the handler.
    std::atexit([] {
      multiply_once_more();
      _exit(7);
    });
    multiply_once_more();
    std::exit(0);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(7), "");
}

TEST(Blas, AThreadMayMultiplyAsItEnds) {
  if (is_emulated()) GTEST_SKIP() << "the emulation serves one thread";
  pthread_key_t key{};
  int products = 0;
  pthread_key_create(&key, [](void* count) {
    multiply_once_more();
    ++*static_cast<int*>(count);
  });
  std::thread([&] {
    multiply_once_more();
    pthread_setspecific(key, &products);
  }).join();
  EXPECT_EQ(products, 1);
}

// Ones and one infinity make no invalid operation, and nothing that is rounded.
TEST(Blas, NoFloatingPointExceptionIsRaisedThatTheProductLacks) {
  if (is_emulated()) GTEST_SKIP() << "its kernels run on this thread";
  std::minstd_rand random(1);
  for (int round = 0; round < 200; ++round) {
    const auto side = [&] { return static_cast<int>(1 + random() % (round % 10 == 0 ? 300 : 40)); };
    const int m = side(), n = side(), k = side();
    std::vector<double> a(m * k, 1), b(k * n, 1);
    std::vector<double>& spoilt = round % 2 == 0 ? a : b;
    spoilt[random() % spoilt.size()] = INFINITY;
    const DeviceArray<double> on_a(a), on_b(b), on_c(std::vector<double>(m * n, INFINITY));
    const bool flips_a = random() % 2 == 0, flips_b = random() % 2 == 0;
    std::feclearexcept(FE_ALL_EXCEPT);
    const int status =
        gemmlab_dgemm(flips_a ? 'T' : 'N', flips_b ? 'T' : 'N', m, n, k, 1, on_a.start(),
                      flips_a ? k : m, on_b.start(), flips_b ? n : k, 0, on_c.start(), m, nullptr);
    ASSERT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0) << m << "x" << n << "x" << k;
    ASSERT_EQ(status, GEMMLAB_SUCCESS);
  }
}

TEST(Blas, ACallCanBeCapturedInAGraph) {
  if (!on_gpu()) GTEST_SKIP() << "this needs a GPU";
  Trial<double> trial({2304, 2304, 2304});
  trial.upload();
  void* stream = new_stream();
  void* graph = nullptr;
  void* executable = nullptr;
  runtime("StreamBeginCapture", stream, 0);
  trial.launch(stream);
  runtime("StreamEndCapture", stream, &graph);
  gemmlab_release_workspace();
  runtime("GraphInstantiateWithFlags", &executable, graph, 0ULL);
  runtime("GraphLaunch", executable, stream);
  trial.expect_right(stream);
}

}  // namespace
}  // namespace gemmlab

// With no backend named, it is meant for a GPU.
int main(int argc, char** argv) try {
  constexpr int kSkipped = 77;
  testing::InitGoogleTest(&argc, argv);
  if (gemmlab::variable("GEMMLAB_BLAS_BACKEND").empty() && !gemmlab::on_gpu()) return kSkipped;
  return RUN_ALL_TESTS();
} catch (const std::exception&) {
  return 1;
}
