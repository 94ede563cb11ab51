// The description of a product, and the epilogue.
#include <gmock/gmock.h>

#include <gemmlab/epilogue.hpp>
#include <gemmlab/registration.hpp>

#include "support/random.hpp"

namespace gemmlab {
namespace {

// Sides and pitches of 1 are common, since a matrix's order is then hardest to tell.
LayoutGemm<float> random_gemm(std::uint64_t seed, float* memory) {
  const RandomField random(seed);
  const auto below = [&](int limit, int which) {
    return static_cast<int>(random.below(limit, which));
  };
  const GemmLayout layout = GemmLayout::all()[below(8, 0)];
  const int m = 1 + below(3, 1), n = 1 + below(3, 2), k = 1 + below(3, 3);
  return {m,
          n,
          k,
          2,
          3,
          memory,
          memory + 20,
          memory + 40,
          (layout.a_by_columns ? m : k) + below(2, 4),
          (layout.b_by_columns ? k : n) + below(2, 5),
          (layout.c_by_columns ? m : n) + below(2, 6),
          layout};
}

void multiply(const Product& product) {
  const auto g = LayoutGemm<float>::of(product);
  for (int at = 0; at < g.m * g.n; ++at) {
    float sum = 0;
    for (int i = 0; i < g.k; ++i) sum += g.a_at(at / g.n, i) * g.b_at(i, at % g.n);
    Epilogue<float>::of(g)(sum, g.c_at(at / g.n, at % g.n));
  }
}

TEST(Products, TransposesAndPartsGiveTheSameC) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const auto memory_after = [&](const auto& run) {
      std::vector<float> memory(60);
      for (int i = 0; i < 60; ++i) memory[i] = static_cast<float>(i * i % 17);
      const LayoutGemm<float> g = random_gemm(seed, memory.data());
      EXPECT_EQ(g.described().layout(), g.layout);
      run(g.described());
      return memory;
    };
    const std::vector<float> whole = memory_after(multiply);
    EXPECT_EQ(memory_after([](const Product& product) { multiply(product.transposed()); }), whole);
    for (const auto side : {&Product::m, &Product::n, &Product::k}) {
      const auto in_parts = [&](const Product& product) {
        for (int first = 0; first < product.*side; ++first) multiply(product.part(side, first, 1));
      };
      EXPECT_EQ(memory_after(in_parts), whole) << seed;
    }
  }
}

TEST(Products, AKernelDeclinesWhatItsOperandsCannotHold) {
  Module module;
  const auto factory = [](const Product& planned, const Params& /*params*/) {
    EXPECT_EQ(planned.c.start, nullptr);
    return [](const Gemm<float>& /*g*/, void* /*stream*/) {};
  };
  const BasicVariant<Gemm<float>, void*> variant({.name = "plain"}, factory, "", module);
  float memory = 0;
  const Product plain = Gemm<float>{4, 4, 4, 2, 3, &memory, &memory, &memory, 8, 8, 8}.described();
  EXPECT_NO_THROW(module.variants[0].factory(plain, {}));
  std::vector<Product> others(4, plain);
  others[0].a.column_stride = 2;
  others[1].b.type = ElementType::of<Half>();
  others[2].sum = ElementType::of<double>();
  others[3].b = plain.b.transposed();
  for (const Product& other : others) EXPECT_THROW(module.variants[0].factory(other, {}), Declined);
}

TEST(Epilogues, EveryFormAgreesAndNoneReadsCAtBetaZero) {
  for (const auto& [alpha, beta, old, expected] : std::vector<std::array<float, 4>>{
           {1, 0, NAN, 5}, {-2, 0, INFINITY, -10}, {1, 1, 7, 12}, {3, -2, 7, 1}, {0, 2, 7, 14}}) {
    const Epilogue<float> epilogue{alpha, beta};
    float single = old;
    Half among_many = old;
    epilogue(5.0F, single);
    epilogue.with_cheapest_form([&](auto finish) { finish(5, among_many); });
    EXPECT_EQ(single, expected);
    EXPECT_EQ(static_cast<float>(among_many), expected);
  }
}

}  // namespace
}  // namespace gemmlab
