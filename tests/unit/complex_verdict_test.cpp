// The verdict on complex products, for seeded random tasks.
#include <gmock/gmock.h>
#include <spdlog/fmt/fmt.h>

#include <complex>

#include "../support/random_trial.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

enum class ComplexSlip : std::uint8_t {
  kNone,
  kOneEntry,
  kSquareOfI,
  kSwappedParts,
  kNoConjugate,
  kRealAlpha,
  kRealBeta,
  kRoundedImag
};

struct ComplexKernel {
  ComplexSlip mistake = ComplexSlip::kNone;
  int matrix = 0, row = 0, column = 0;  // of kOneEntry, which only the third timed launch spoils
  int launches = 0;

  template <class T>
  [[nodiscard]] std::complex<T> sum_at(const Product& p, int at, int i, int j) const {
    const auto read = [&](const StridedMatrix& view, int down, int across) {
      const auto entry = view.at<std::complex<T>>(at, down, across);
      return view.is_conjugated && mistake != ComplexSlip::kNoConjugate ? std::conj(entry) : entry;
    };
    std::complex<T> sum = 0;
    for (int step = 0; step < p.k; ++step) {
      const std::complex<T> a = read(p.a, i, step);
      std::complex<T> b = read(p.b, step, j);
      if (mistake == ComplexSlip::kRoundedImag) b.imag(static_cast<float>(b.imag()));
      sum += a * b + (mistake == ComplexSlip::kSquareOfI ? 2 * a.imag() * b.imag() : 0);
    }
    return mistake == ComplexSlip::kSwappedParts ? std::complex(sum.imag(), sum.real()) : sum;
  }

  template <class T>
  void multiply(const Product& p) {
    const std::complex<T> alpha(p.alpha, mistake == ComplexSlip::kRealAlpha ? 0 : p.alpha_imag);
    const std::complex<T> beta(p.beta, mistake == ComplexSlip::kRealBeta ? 0 : p.beta_imag);
    for (int entry = 0; entry < p.batch_count * p.m * p.n; ++entry) {
      const int at = entry / p.n / p.m, i = entry / p.n % p.m, j = entry % p.n;
      auto& c = p.c.at<std::complex<T>>(at, i, j);
      c = alpha * sum_at<T>(p, at, i, j) + (p.reads_c() ? beta * c : 0);
    }
    if (++launches == 4 && mistake == ComplexSlip::kOneEntry)
      p.c.at<std::complex<T>>(matrix, row, column) += std::complex<T>(0, 2);
  }
};

Outcome complex_outcome(const Task& task, ComplexKernel kernel) {
  const auto launch = [&](const void* operands, void* /*stream*/) {
    const Product& product = *static_cast<const Product*>(operands);
    task.dtype.bytes() == 16 ? kernel.multiply<double>(product) : kernel.multiply<float>(product);
  };
  const VariantEntry variant{
      {.name = "",
       .layouts = {task.settings.layout},
       .extras = {.batches = true, .batch_strides = true, .conjugates = true}},
      "gemm",
      task.dtype.name(),
      "",
      [&](const Product&, const Params&) { return ErasedLaunch{launch, {}}; }};
  return outcome_of_trial(task, variant, {.repetitions = 6, .warmup = 0});
}

Task random_complex_task(std::uint64_t seed) {
  Picker one_of(seed);
  Task task{
      .dtype = one_of({ElementType::of<Complex<double>>(), ElementType::of<Complex<float>>()}),
      .m = one_of({1, 3, 9}),
      .n = one_of({1, 7, 18}),
      .k = one_of({1, 2, 13, 40}),
      .seed = seed};
  task.settings = {.alpha = one_of({1.0, -0.3, 0.0}),
                   .beta = one_of({0.0, 1.0, 0.7}),
                   .pad = one_of({0, 3}),
                   .layout = one_of.layout(),
                   .batch_count = one_of({1, 1, 3}),
                   .batch_gap = one_of({0, 5}),
                   .broadcast = one_of({"none", "a", "b"}),
                   .alpha_imag = one_of({0.0, 1.0, 0.31}),
                   .beta_imag = one_of({0.0, -0.69}),
                   .conjugate = one_of({"none", "a", "b", "ab"})};
  return task;
}

TEST(ComplexVerdict, ARightKernelPassesOnEveryKindOfData) {
  const std::vector<std::string>& kinds = find_setting("inputs")->choices;
  for (std::uint64_t seed = 0; seed < 330; ++seed) {
    Task task = random_complex_task(seed);
    task.settings.inputs = kinds[seed % kinds.size()];
    const Outcome outcome = complex_outcome(task, {});
    EXPECT_EQ(outcome.status, Status::kPass) << seed << ": " << outcome.reason;
  }
}

TEST(ComplexVerdict, OneWrongPartInOneLaunchIsFoundAndNamed) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Task task = random_complex_task(seed);
    const auto below = [&](int limit) {
      return static_cast<int>(RandomField(seed).below(limit, 99));
    };
    const ComplexKernel kernel{ComplexSlip::kOneEntry, below(task.settings.batch_count),
                               below(task.m), below(task.n)};
    EXPECT_THAT(complex_outcome(task, kernel).reason,
                testing::HasSubstr(
                    fmt::format("the imaginary part of C[{}][{}]", kernel.row, kernel.column)))
        << seed;
  }
}

TEST(ComplexVerdict, EachUsualMistakeIsWrongInEveryLayout) {
  using enum ComplexSlip;
  for (const GemmLayout layout : GemmLayout::all()) {
    Task task{.dtype = ElementType::of<Complex<double>>(), .m = 9, .n = 11, .k = 30};
    task.settings.layout = layout;
    const auto reason = [&](ComplexSlip mistake) {
      return complex_outcome(task, {mistake}).reason;
    };
    EXPECT_THAT(reason(kSquareOfI), testing::HasSubstr("has the wrong sign"));
    EXPECT_THAT(reason(kSwappedParts), testing::HasSubstr("parts are swapped"));
    EXPECT_EQ(complex_outcome(task, {kRoundedImag}).status, Status::kWrong);
    task.settings.conjugate = "b";
    task.settings.alpha_imag = task.settings.beta_imag = 1e-9;
    for (const ComplexSlip mistake : {kNoConjugate, kRealAlpha, kRealBeta})
      EXPECT_EQ(complex_outcome(task, {mistake}).status, Status::kWrong) << layout.name();
  }
}

}  // namespace
}  // namespace gemmlab
