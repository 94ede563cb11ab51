// The 8-bit types, and the verdict on their products, for seeded random tasks.
#include <gmock/gmock.h>

#include "../support/random_trial.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

template <class T>
void expect_format(double largest, double least_normal, int nans) {
  std::vector<double> values;
  for (int byte = 0; byte < 256; ++byte) {
    const double value = std::bit_cast<T>(static_cast<std::uint8_t>(byte));
    nans -= std::isnan(value) ? 1 : 0;
    if (!std::isfinite(value)) continue;
    values.push_back(value);
    EXPECT_EQ(T(value).__x, byte);
  }
  EXPECT_EQ(nans, 0);
  EXPECT_EQ(std::ranges::max(values), largest);
  EXPECT_EQ(ElementType::of<T>().least_normal(), least_normal);
  EXPECT_EQ(ElementType::of<T>().max_exponent(), std::ilogb(largest) + 1);
  const RandomField random(1);
  for (int i = 0; i < 2000; ++i) {
    const double wanted = std::ldexp(random.uniform(i), i % 40 - 20);
    const auto distance = [&](double value) { return std::fabs(value - wanted); };
    EXPECT_EQ(distance(T(wanted)), distance(std::ranges::min(values, {}, distance))) << wanted;
  }
  EXPECT_TRUE(std::isnan(static_cast<float>(T(NAN))));
}

TEST(Float8, EachFormatHasItsPublishedRangeAndRoundsToTheNearest) {
  expect_format<E4m3>(448, 0x1p-6, 2);
  expect_format<E5m2>(57344, 0x1p-14, 6);
  expect_format<E4m3Fnuz>(240, 0x1p-7, 1);
  expect_format<E5m2Fnuz>(57344, 0x1p-15, 1);
  EXPECT_EQ(static_cast<float>(E4m3(17)), 16) << "a tie goes to the even neighbour";
  EXPECT_EQ(static_cast<float>(E4m3(19)), 20);
}

enum class Mistake : std::uint8_t {
  kNone,
  kNextRowsScale,
  kNextBlocksScale,
  kScaledTwice,
  kNoLastBlock,
  kOtherFormat,
  kRunsOf256,
  kScalesOf8Digits
};

double entry_of(const StridedMatrix& matrix, std::int64_t row, std::int64_t column) {
  return matrix.type.visit([&]<class T>(T /*element*/) -> double {
    return static_cast<const T*>(
        matrix.start)[row * matrix.row_stride + column * matrix.column_stride];
  });
}

// As Hopper's tensor cores do, it cuts the values of each 32 steps to 14 digits of the largest.
double sum_of_run(const Product& p, int row, int column, int first, int end) {
  const bool is_cut = p.a.type == ElementType::of<E4m3>() || p.a.type == ElementType::of<E5m2>();
  double sum = 0;
  for (; first < end; first += 32) {
    std::vector<double> values{sum};
    for (int i = first; i < std::min(first + 32, end); ++i)
      values.push_back(entry_of(p.a, row, i) * entry_of(p.b, i, column));
    const auto cut = [&](double value, double largest) {
      if (!is_cut || largest == 0) return value;
      const double unit = std::ldexp(1.0, std::ilogb(largest) - 13);
      return std::trunc(value / unit) * unit;
    };
    const double largest = std::ranges::max(values, {}, [](double x) { return std::fabs(x); });
    sum = 0;
    for (const double value : values) sum += cut(value, largest);
    sum = cut(sum, sum);
  }
  return sum;
}

float total_of(const Product& p, int row, int column, Mistake mistake) {
  using enum Mistake;
  const int run = mistake == kRunsOf256 ? 256 : 128;
  float total = 0;
  for (int first = 0; first < (mistake == kNoLastBlock ? (p.k - 1) / run * run : p.k);
       first += run) {
    const float of_a =
        p.scale_a.at(mistake == kNextRowsScale ? std::min(row + 1, p.m - 1) : row, first);
    float of_b =
        p.scale_b.at(column, mistake == kNextBlocksScale ? std::min(first + run, p.k - 1) : first);
    if (mistake == kScaledTwice) of_b *= of_b;
    if (mistake == kScalesOf8Digits) of_b = BFloat16(of_b);
    total += of_a * of_b *
             static_cast<float>(sum_of_run(p, row, column, first, std::min(first + run, p.k)));
  }
  return total;
}

Outcome scaled_outcome(const Task& task, Mistake mistake) {
  const auto launch = [&](const void* operands, void* /*stream*/) {
    Product p = *static_cast<const Product*>(operands);
    if (mistake == Mistake::kOtherFormat)
      p.b.type = p.b.type == ElementType::of<E4m3>() ? ElementType::of<E4m3Fnuz>()
                                                     : ElementType::of<E4m3>();
    p.c.type.visit([&]<class Out>(Out /*element*/) {
      for (int at = 0; at < p.m * p.n; ++at) {
        const int row = at / p.n, column = at % p.n;
        Out& entry =
            static_cast<Out*>(p.c.start)[row * p.c.row_stride + column * p.c.column_stride];
        entry = static_cast<Out>(p.alpha * total_of(p, row, column, mistake) +
                                 (p.beta != 0 ? p.beta * static_cast<double>(entry) : 0));
      }
    });
  };
  const VariantEntry variant{
      {.name = "", .layouts = {task.settings.layout}, .extras = {.scales = true}},
      "gemm",
      task.dtype.name(),
      "",
      [&](const Product&, const Params&) { return ErasedLaunch{launch, {}}; },
      task.settings.c_dtype};
  return outcome_of_trial(task, variant, {.repetitions = 1, .warmup = 0});
}

Task random_scaled_task(std::uint64_t seed) {
  Picker one_of(seed);
  const char* dtype = one_of({"e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz", "i8"});
  const auto [m, n, k] =
      one_of({Sizes{1, 1, 1}, {3, 4, 31}, {2, 3, 129}, {3, 2, 700}, {1, 130, 7}});
  return {.dtype = ElementType::named(dtype).value_or(ElementType()),
          .m = m,
          .n = n,
          .k = k,
          .settings = {.alpha = one_of({1.0, -0.3}),
                       .beta = one_of({0.0, 0.7}),
                       .pad = one_of({0, 3}),
                       .layout = one_of.layout(),
                       .c_dtype = one_of({"bf16", "f16", "f32"}),
                       .scales = one_of({"none", "tensor", "row", "block", "block"}),
                       .scale_layout = one_of({"same", "rr", "cc", "deepgemm", "cublas"})},
          .seed = seed};
}

TEST(ScaledVerdict, AKernelThatPromotesItsSumsPassesOnEveryKindOfData) {
  const std::vector<std::string>& kinds = find_setting("inputs")->choices;
  for (std::uint64_t seed = 0; seed < 220; ++seed) {
    Task task = random_scaled_task(seed);
    task.settings.inputs = kinds[seed % kinds.size()];
    const Outcome outcome = scaled_outcome(task, Mistake::kNone);
    EXPECT_EQ(outcome.status, Status::kPass) << seed << ": " << outcome.reason;
  }
}

TEST(ScaledVerdict, EachMistakeWithTheScalesIsWrong) {
  using enum Mistake;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Task task = random_scaled_task(seed);
    std::tie(task.m, task.n, task.k) = std::tuple(2, 2, 257);
    task.settings.scales = "block";
    const Mistake mistake =
        std::array{kNextRowsScale, kNextBlocksScale, kScaledTwice,
                   kNoLastBlock,   kOtherFormat,     kScalesOf8Digits}[seed % 6];
    if (mistake == kScalesOf8Digits) task.settings.c_dtype = "f32";
    EXPECT_EQ(scaled_outcome(task, mistake).status, Status::kWrong) << seed;
  }
}

TEST(ScaledVerdict, LongerRunsPassOnlyAt14Digits) {
  Task task{.dtype = ElementType::of<E4m3>(),
            .m = 4,
            .n = 4,
            .k = 1024,
            .settings = {.c_dtype = "bf16", .scales = "row"}};
  const Outcome outcome = scaled_outcome(task, Mistake::kRunsOf256);
  EXPECT_EQ(outcome.status, Status::kWrong);
  EXPECT_EQ(outcome.passing_precision, Precision{14});
  task.settings.precision = {14};
  EXPECT_EQ(scaled_outcome(task, Mistake::kRunsOf256).status, Status::kPass);
}

// The offsets are those that each library documents.
TEST(ScaledVerdict, BlockScalesLieAsTheLibrariesExpect) {
  const auto strides = [](GemmLayout layout, const char* order) {
    const Product p = Task{.dtype = ElementType::of<E4m3>(),
                           .m = 10,
                           .n = 300,
                           .k = 640,
                           .settings = {.layout = layout, .scales = "block", .scale_layout = order}}
                          .product();
    return std::vector{p.scale_a.line_stride, p.scale_a.block_stride, p.scale_b.line_stride,
                       p.scale_b.block_stride};
  };
  EXPECT_THAT(strides("rcr", "same"), testing::ElementsAre(5, 1, 5, 1));
  EXPECT_THAT(strides("crr", "same"), testing::ElementsAre(1, 10, 1, 3));
  EXPECT_THAT(strides("rcr", "deepgemm"), testing::ElementsAre(1, 12, 5, 1));
  EXPECT_THAT(strides("rcr", "cublas"), testing::ElementsAre(1, 10, 8, 1));
}

}  // namespace
}  // namespace gemmlab
