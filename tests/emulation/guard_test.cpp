// The mathematics of the INT8 route that needs no GPU: its guard, its budget and its constants.
#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "gemm/ozaki/decision.hpp"

namespace {

using namespace ozaki;
using Line = std::vector<double>;

// Dense and sparse, narrow and wide, with few digits and with all.
Line random_line(std::mt19937_64& random, int k) {
  const auto pick = [&](std::initializer_list<double> values) {
    return values.begin()[random() % values.size()];
  };
  const double spread = pick({0, 0, 1, 3, 8}), share = pick({1, 1, 1, 0.9, 0.5, 0.02});
  const double scale = pick({1, 1, 0x1p-400, 0x1p400}), outlier = pick({1, 1, 1e6, 1e-320});
  const bool is_whole = random() % 4 == 0;
  std::normal_distribution normal;
  Line line(k);
  for (double& value : line) {
    value = normal(random) * std::exp(spread * normal(random));
    value = std::bernoulli_distribution(share)(random)
                ? (is_whole ? std::round(3 * value) : value) * scale
                : 0;
  }
  line[random() % k] *= outlier;
  return line;
}

LineSums sums_of(const Line& line) {
  LineSums sums;
  for (const double value : line) sums.add(value);
  return sums;
}

// What keeping `bits` does to each value.
Line errors_of(const Line& line, int bits) {
  const int shift = shift_for(sums_of(line), most_squared_norm(bits));
  Line errors;
  for (const double value : line)
    errors.push_back(std::ldexp(std::rint(std::ldexp(value, shift)), -shift) - value);
  return errors;
}

long double sum_of_sizes(const Line& a, const Line& b) {
  long double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    sum += std::fabs(static_cast<long double>(a[i]) * b[i]);
  return sum;
}

TEST(Guard, TheBitsThatItAsksForKeepEveryEntryWithinThePlainBound) {
  std::mt19937_64 random(1);
  int accepted = 0, rounded = 0;
  for (int round = 0; round < 3000; ++round) {
    const int k = 1 + static_cast<int>(random() % (round % 3 == 0 ? 12 : 400));
    std::array<std::vector<Line>, 2> sides;
    std::array<Extremes, 2> extremes;
    for (int i = 0; i < 2 + round % 3; ++i)
      extremes.at(i % 2).add(
          Extremes::of(sums_of(sides.at(i % 2).emplace_back(random_line(random, k)))));
    const auto& [of_a, of_b] = extremes;
    const Bits bits = bits_needed<double>(of_a, of_b, k, bound_by_means(of_a, of_b, k), 27 * kBit);
    if (std::max(bits.a, bits.b) > 200 * kBit || bits.a == 0) continue;
    ++accepted;
    for (const Line& a : sides[0]) {
      for (const Line& b : sides[1]) {
        const int z = std::min(sums_of(a).nonzeros, sums_of(b).nonzeros);
        if (z == 0) continue;
        const Line da = errors_of(a, bits.a), db = errors_of(b, bits.b);
        const long double error = sum_of_sizes(da, b) + sum_of_sizes(a, db) + sum_of_sizes(da, db);
        ASSERT_LE(error, std::max(0, z - 3) * 0x1p-53L * sum_of_sizes(a, b)) << "round " << round;
        rounded += error > 0 ? 1 : 0;
      }
    }
  }
  EXPECT_GT(accepted, 1500);
  EXPECT_GT(rounded, 500);
}

TEST(Guard, UsualLinesNeedOnlyTheUsualBits) {
  std::mt19937_64 random(4);
  int pairs = 0;
  for (int round = 0; round < 1500; ++round) {
    const int k = 1 + static_cast<int>(random() % (round % 3 == 0 ? 30 : 1500));
    const auto usual = UsualLines::of<double>(k, Budget<double>(14 + round % 2).usual_bits());
    Extremes lines;
    for (int i = 0; i < 4; ++i) {
      if (const LineSums sums = sums_of(random_line(random, k)); usual.include(sums))
        lines.add(Extremes::of(sums));
    }
    pairs += lines.most_nonzeros > 0 ? 1 : 0;
    const Bits bits =
        bits_needed<double>(lines, lines, k, bound_by_means(lines, lines, k), usual.bits);
    ASSERT_LE(bits.a, usual.bits) << "round " << round;
  }
  EXPECT_GT(pairs, 300);
  EXPECT_GT(UsualLines::of<double>(1024, Budget<double>(14).usual_bits()).widest_gap, 1.3);
}

TEST(Guard, ALineThatIsScaledByAPowerOfTwoGetsTheSameVerdict) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 300; ++round) {
    Line line = random_line(random, 50);
    const Extremes before = Extremes::of(sums_of(line));
    for (double& value : line) value *= 0x1p21;
    const Extremes after = Extremes::of(sums_of(line));
    if (std::isinf(before.exact_bits + after.exact_bits)) continue;
    EXPECT_EQ(std::tie(before.most_gap, before.most_sizes, before.exact_bits),
              std::tie(after.most_gap, after.most_sizes, after.exact_bits));
  }
}

// For a product of two such lines of 6144 values, or 21 if it is refused.
int moduli_for(const std::function<double(int, double)>& of_a,
               const std::function<double(int, double)>& of_b) {
  constexpr int kLength = 6144;
  std::mt19937_64 random(3);
  const auto extremes = [&](const auto& value) {
    LineSums sums;
    for (int i = 0; i < kLength; ++i) sums.add(value(i, std::normal_distribution()(random)));
    return Extremes::of(sums);
  };
  const Extremes a = extremes(of_a), b = extremes(of_b);
  const Budget<double> budget(14);
  return budget.moduli_for(
      bits_needed<double>(a, b, kLength, bound_by_means(a, b, kLength), budget.usual_bits()));
}

TEST(Guard, EachKindOfDataGetsTheModuliThatItNeeds) {
  const auto normal = [](int /*i*/, double x) { return x; };
  const auto graph = [](int /*i*/, double x) { return x > 2.3 ? 1.0 : 0.0; };
  EXPECT_EQ(moduli_for(normal, normal), 14);
  EXPECT_EQ(moduli_for([](int /*i*/, double x) { return std::max(x, 0.0); }, normal), 14);
  EXPECT_EQ(moduli_for([](int i, double x) { return (i == 0 ? 1 : 0) + 1e-6 * x; }, normal), 16);
  EXPECT_EQ(moduli_for(graph, graph), 2);
  EXPECT_EQ(moduli_for([](int /*i*/, double x) { return std::exp(30 * x); }, normal), 21);
  for (const double special : {std::nan(""), HUGE_VAL, 1e200})
    EXPECT_EQ(moduli_for([&](int i, double x) { return i == 9 ? special : x; },
                         [](int, double) { return 0.0; }),
              21);
}

TEST(Budget, AFewHardTilesGoToTheNativeKernelAndManyRaiseTheModuli) {
  const Budget<double> budget(14);
  const Costs costs{.converting = 0,
                    .converting_a_modulus = 0,
                    .product = 1,
                    .clusters = 1,
                    .rebuilding_a_tile = 0,
                    .rebuilding_a_modulus = 0,
                    .native_a_tile = 22,
                    .native_for_some = 0};
  const Bits usual{budget.usual_bits(), budget.usual_bits()}, wide{70 * kBit, 66 * kBit};
  for (const int hard : {10, 90}) {
    Demands demands;
    demands[budget.moduli_for(usual)] = {100 - hard, usual};
    demands[budget.moduli_for(wide)] = {hard, wide};
    const Grant some = budget.grant(demands, 14, 100, costs),
                all = budget.grant(demands, 20, 100, costs);
    EXPECT_TRUE(some.covers(usual) && !some.covers(wide) && all.covers(wide));
    EXPECT_EQ(all.moduli, 18);
    EXPECT_EQ(all.cycles < some.cycles, hard == 90);
  }
}

// Each digit times its cofactor must be the number itself modulo its own modulus, and 0 modulo the
// rest.
template <int Parts>
void expect_each_basis_to_rebuild_its_residues() {
  static constexpr Tables kTables = make_tables<Parts>();
  const auto modulo = [](const double(&limbs)[kMostLimbs], double unit, unsigned p) {
    std::uint64_t rest = 0;
    for (int i = kMostLimbs - 1; i >= 0; --i)
      rest = ((rest << 40) + static_cast<std::uint64_t>(limbs[i] / unit)) % p;
    return rest;
  };
  for (int count = 1; count <= kAllModuli; ++count) {
    const Basis<Parts>& basis = kTables.bases[count];
    for (int l = 0; l < count; ++l) {
      EXPECT_EQ(modulo(basis.product, kLimbUnit, kTables.p.at(l)), 0);
      for (int other = 0; other < count; ++other) {
        const unsigned p = kTables.p.at(other);
        const auto rebuilt = [&](int part) {
          return modulo(basis.cofactors[part][l], kLimbUnitOverSubnormal, p) * Parts *
                 (basis.digit_weights[l] & 255) % p;
        };
        EXPECT_EQ(rebuilt(0), other == l ? 1 : 0);
        if (Parts == 2) {
          EXPECT_EQ(rebuilt(Parts - 1) * rebuilt(Parts - 1) % p, other == l ? p - 1 : 0);
        }
      }
    }
  }
}

TEST(Basis, EachNumberOfModuliRebuildsItsResidues) {
  expect_each_basis_to_rebuild_its_residues<1>();
  expect_each_basis_to_rebuild_its_residues<2>();
}

}  // namespace
