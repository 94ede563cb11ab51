// Seeded property tests: no right product is failed, and small errors are not passed.
#include <gmock/gmock.h>

#include <numeric>

#include "check/verdict.hpp"
#include "problems/gemm/single_terms.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

enum class Order : std::uint8_t {
  kForward,
  kBackward,
  kFused,
  kPairwise,
  kSorted,
  kSplitIntoC,
  kAlphaFirst,
  kTruncating,
  kCount
};

template <class T>
struct Sample {
  Sample(const Task& of, bool on_exact_data)
      : task(of), a(of.m * of.k), b(of.k * of.n), c0(of.m * of.n), c(c0.size()) {
    const auto fill = on_exact_data ? fill_exact<T> : fill_measured<T>;
    fill(a, Operand::kA, task);
    fill(b, Operand::kB, task);
    fill(c0, Operand::kC, task);
    const auto scalar = [&](double value, double size) {
      return static_cast<T>(on_exact_data ? exact_scalar(value, size) : value);
    };
    product = {.a = view(a, task.m, task.k),
               .b = view(b, task.k, task.n),
               .c0 = view(c0, task.m, task.n),
               .alpha = scalar(task.settings.alpha, kExactAlpha),
               .beta = scalar(task.settings.beta, kExactBeta),
               .exact = on_exact_data || std::is_integral_v<T>,
               .has_random_signs = !on_exact_data && has_random_signs(task)};
  }

  // It must have been made on exact data, unless the scalars are what is shown.
  void use_single_terms(Workload::Data data) {
    single_terms.emplace(task, data);
    single_terms->fill<T>(a, Operand::kA);
    single_terms->fill<T>(b, Operand::kB);
    single_terms->fill<T>(c0, Operand::kC);
    if (product.exact) product.beta = static_cast<T>(exact_scalar(task.settings.beta, 4));
    product.has_random_signs = false;
    product.picks = single_terms->picks();
    product.picks_by_row = single_terms->by_row();
  }

  // As a tensor core does.
  static T towards_zero(long double value) {
    const auto near = static_cast<T>(value);
    return std::fabs(near) > std::fabs(value) ? std::nextafter(near, T{0}) : near;
  }

  static MatrixView<T> view(const std::vector<T>& values, std::size_t rows, std::size_t columns) {
    return {values.data(), rows, columns, columns};
  }
  [[nodiscard]] std::string fault() const {
    return judge(product, view(c, task.m, task.n), 1).fault;
  }

  [[nodiscard]] T entry(int row, int column, Order order) const {
    const T alpha = product.alpha;
    const T kept = product.beta * product.c0(row, column);
    if (order == Order::kTruncating) {
      long double sum = 0;
      for (int i = 0; i < task.k; ++i)
        sum = towards_zero(
            sum + towards_zero(static_cast<long double>(product.a(row, i)) * product.b(i, column)));
      return towards_zero(static_cast<long double>(towards_zero(alpha * sum)) + kept);
    }
    std::vector<T> terms;
    T sum = order == Order::kSplitIntoC ? kept : 0;
    for (int i = 0; i < task.k; ++i) {
      const T left = product.a(row, i);
      const T right = product.b(i, column);
      terms.push_back(order == Order::kAlphaFirst ? alpha * left * right : left * right);
      sum = order == Order::kFused ? std::fma(left, right, sum) : sum + alpha * terms.back();
    }
    if (order == Order::kFused) return std::fma(alpha, sum, kept);
    if (order == Order::kSplitIntoC) return sum;
    if (order == Order::kBackward) std::ranges::reverse(terms);
    if (order == Order::kSorted)
      std::ranges::sort(terms);  // the largest partial sums that there are
    for (std::size_t stride = 1; order == Order::kPairwise && stride < terms.size(); stride *= 2) {
      for (std::size_t i = 0; i + stride < terms.size(); i += 2 * stride)
        terms[i] += std::exchange(terms[i + stride], 0);
    }
    return (order == Order::kAlphaFirst ? 1 : alpha) *
               std::accumulate(terms.begin(), terms.end(), T{0}) +
           kept;
  }

  void multiply(Order order) {
    for (int at = 0; at < task.m * task.n; ++at) c[at] = entry(at / task.n, at % task.n, order);
  }

  Task task;
  std::vector<T> a, b, c0, c;
  Expectation<T> product;
  std::optional<SingleTerms> single_terms;
};

Task random_task(std::uint64_t seed) {
  const RandomField random(seed);
  const auto size = [&](int most, int at) {
    return 1 + static_cast<int>(random.below(1 + random.below(most, at), at + 10));
  };
  const std::array<double, 7> scalars{1, 0, -1, 0.1, -7.3, 1e-9, 1e9};
  const Strings& kinds = find_setting("inputs")->choices;
  const bool deep = seed % 8 == 0;
  const Settings settings{scalars.at(random.below(7, 3)), scalars.at(random.below(7, 4)), 0,
                          kinds.at(random.below(kinds.size(), 5))};
  return {
      "gemm",   {},  size(deep ? 4 : 40, 0), size(deep ? 4 : 40, 1), size(deep ? 20'000 : 60, 2),
      settings, seed};
}

template <class T>
class Judging : public testing::Test {};
using FloatingTypes = testing::Types<double, float>;
TYPED_TEST_SUITE(Judging, FloatingTypes);

TYPED_TEST(Judging, NoOrderOfSummationIsFailed) {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Sample<TypeParam> sample(random_task(seed), seed % 3 == 0);
    for (int order = 0; order < static_cast<int>(Order::kCount); ++order) {
      sample.multiply(static_cast<Order>(order));
      ASSERT_EQ(sample.fault(), "") << "seed " << seed << ", order " << order;
    }
  }
}

TYPED_TEST(Judging, SingleTermsPassInAnyOrderAndShowOneLostDigit) {
  using enum Workload::Data;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const Workload::Data data = std::array{kDigitsOfA, kDigitsOfB, kDigitsOfScalars}.at(seed % 3);
    Sample<TypeParam> sample(random_task(seed), data != kDigitsOfScalars);
    sample.use_single_terms(data);
    for (int order = 0; order < static_cast<int>(Order::kCount); ++order) {
      sample.multiply(static_cast<Order>(order));
      ASSERT_EQ(sample.fault(), "") << "seed " << seed << ", order " << order;
    }
    if (data == kDigitsOfScalars || sample.product.alpha == 0) continue;
    std::vector<TypeParam>& shown = data == kDigitsOfA ? sample.a : sample.b;
    const std::vector<TypeParam> whole = shown;
    for (TypeParam& value : shown) value = std::nextafter(value, TypeParam{0});
    sample.multiply(Order::kForward);
    std::ranges::copy(whole, shown.begin());
    ASSERT_NE(sample.fault(), "") << seed;
  }
}

TYPED_TEST(Judging, AMissingTermIsFoundOnExactDataWhereverItIs) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Sample<TypeParam> sample(random_task(seed), true);
    if (sample.product.alpha == 0) continue;
    TypeParam& factor = sample.a[RandomField(seed).below(sample.a.size(), 99)];
    const TypeParam whole = std::exchange(factor, 0);
    sample.multiply(Order::kForward);
    factor = whole;
    ASSERT_NE(sample.fault(), "") << seed;
  }
}

TYPED_TEST(Judging, OnExactDataOneUnitInTheLastPlaceIsFoundAnywhere) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Sample<TypeParam> sample(random_task(seed), true);
    sample.multiply(Order::kForward);
    const std::size_t at = RandomField(seed).below(sample.c.size(), 99);
    sample.c[at] = std::nextafter(sample.c[at], std::numeric_limits<TypeParam>::max());
    ASSERT_THAT(sample.fault(), testing::HasSubstr("C[" + std::to_string(at / sample.task.n) +
                                                   "][" + std::to_string(at % sample.task.n) + "]"))
        << seed;
  }
}

TYPED_TEST(Judging, OnRealDataAnEntryOutsideTheSpotCheckIsCovered) {
  Sample<TypeParam> sample({"gemm", {}, 300, 300, 8, {}, 1}, false);
  sample.multiply(Order::kForward);
  for (const int line : {17, 150, 298}) {
    const TypeParam right =
        std::exchange(sample.c[line * 301],
                      sample.c[line * 301] + 100'000 * std::numeric_limits<TypeParam>::epsilon());
    EXPECT_THAT(sample.fault(), testing::HasSubstr("[" + std::to_string(line) + "] is"));
    sample.c[line * 301] = right;
  }
}

TEST(JudgingLongSums, RandomSignsRuleOutWhatTheWorstCaseAllowsInFloat) {
  Sample<float> sample({"gemm", {}, 8, 8, 131'072, {}, 1}, false);
  sample.multiply(Order::kTruncating);
  EXPECT_EQ(sample.fault(), "");
  for (float& entry : sample.c) entry += 15;  // each alone may be off by 23
  EXPECT_THAT(sample.fault(), testing::HasSubstr("add up to more than rounding allows"));
  sample.product.has_random_signs = false;
  std::ranges::fill(sample.c, 0);
  EXPECT_EQ(sample.fault(), "");
}

TEST(JudgingLongSums, ExactDataStayExactPastWhatFloatCanCount) {
  Sample<float> sample({"gemm", {}, 1, 1, 3'000'000, {3, 3}, 1}, true);
  sample.multiply(Order::kSorted);
  EXPECT_EQ(sample.fault(), "");
}

TEST(JudgingIntegers, ErrorsThatCancelModuloTwoToThe32AreFound) {
  Sample<int> sample({"gemm", {}, 9, 9, 50, {}, 1}, false);
  for (int at = 0; at < 81; ++at)
    sample.c[at] = static_cast<int>(sample.product.entry(at / 9, at % 9).value);
  ASSERT_EQ(sample.fault(), "");
  for (const int at : {20, 22}) sample.c[at] ^= std::numeric_limits<int>::min();
  EXPECT_THAT(sample.fault(), testing::HasSubstr("C[2][2]"));
}

}  // namespace
}  // namespace gemmlab
