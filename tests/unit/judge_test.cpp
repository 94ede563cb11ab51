// Seeded property tests: no right product is failed, and small errors are not passed.
#include <gmock/gmock.h>

#include <numeric>

#include "check/verdict.hpp"
#include "problems/inputs.hpp"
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
    const auto scalar = [&](double value) {
      return static_cast<T>(on_exact_data ? exact_scalar(value) : value);
    };
    product = {view(a, task.m, task.k),    view(b, task.k, task.n),
               view(c0, task.m, task.n),   scalar(task.settings.alpha),
               scalar(task.settings.beta), on_exact_data || std::is_integral_v<T>};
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
  Product<T> product;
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

TEST(JudgingLongSums, ExactDataCatchWhatRoundingBoundsAllowInFloat) {
  const Task task{"gemm", {}, 2, 2, 400'000, {}, 1};
  EXPECT_EQ(Sample<float>(task, false).fault(), "")
      << "an all-zero C is within the bound at this depth";
  EXPECT_NE(Sample<float>(task, true).fault(), "");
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
