// The verdict on batches with a bias and an activation, for seeded random tasks.
#include <gmock/gmock.h>
#include <spdlog/fmt/fmt.h>

#include <gemmlab/operands.hpp>

#include "../support/random_trial.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

// These formulas are not the verdict's own.
template <class Sum>
Sum by_the_book(const std::string& activation, Sum x) {
  if (activation == "gelu") return x * std::erfc(-x / std::sqrt(Sum(2))) / 2;
  if (activation == "silu") return x * (1 + std::tanh(x / 2)) / 2;
  if (activation == "gelu_tanh")
    return x *
           (1 +
            std::tanh(std::sqrt(2 / std::numbers::pi_v<Sum>) * (x + Sum(0.044715) * x * x * x))) /
           2;
  return activation == "relu" ? std::max(x, Sum(0)) : x;
}

struct Slip {
  int launch = 0;  // counted from 1
  std::uint64_t entry = 0;
};

template <class T>
void multiply_batch(const Task& task, const Product& product, std::uint64_t spoiled_entry) {
  using Sum = SumOf<T>;
  const auto batch = FullGemm<T>::of(product);
  const std::uint64_t size = std::uint64_t{1} * task.m * task.n;
  for (std::uint64_t entry = 0; entry < size * batch.batch_count; ++entry) {
    const auto g = batch.matrix(static_cast<std::int64_t>(entry / size));
    const auto row = static_cast<int>(entry % size / g.n), column = static_cast<int>(entry % g.n);
    Sum sum = 0;
    for (int step = 0; step < g.k; ++step)
      sum += Sum{g.a_at(row, step)} * Sum{g.b_at(step, column)};
    sum = g.alpha * sum + (g.beta != 0 ? g.beta * Sum{g.c_at(row, column)} : 0);
    if (task.settings.has_bias())
      sum += static_cast<const T*>(g.bias.start)[task.settings.bias == "m" ? row : column];
    g.c_at(row, column) =
        by_the_book(task.settings.activation, sum) + Sum(entry == spoiled_entry ? 2 : 0);
  }
}

Outcome outcome_with(const Task& task, const Slip& slip) {
  int launches = 0;
  const auto launch = [&](const void* operands, void* /*stream*/) {
    const std::uint64_t spoiled = ++launches == slip.launch ? slip.entry : UINT64_MAX;
    task.dtype.visit([&]<class T>(T /*element*/) {
      if constexpr (!std::is_integral_v<T> && !kIs8Bit<T>)
        multiply_batch<T>(task, *static_cast<const Product*>(operands), spoiled);
    });
  };
  const VariantEntry variant{
      {.name = "", .layouts = {task.settings.layout}, .extras = {true, true, true, true}},
      "gemm",
      task.dtype.name(),
      "",
      [&](const Product&, const Params&) { return ErasedLaunch{launch, {}}; }};
  return outcome_of_trial(task, variant, {.repetitions = 4, .warmup = 0});
}

Task random_fused_task(std::uint64_t seed) {
  Picker one_of(seed);
  Task task{
      .dtype = ElementType::named(one_of({"f64", "f32", "f16", "bf16"})).value_or(ElementType()),
      .m = one_of({1, 3, 9}),
      .n = one_of({1, 7, 18}),
      .k = one_of({1, 2, 13, 40}),
      .seed = seed};
  task.settings = {.alpha = one_of({1.0, -0.3}),
                   .beta = one_of({0.0, 1.0, 0.7}),
                   .pad = one_of({0, 3}),
                   .layout = one_of.layout(),
                   .batch_count = one_of({1, 2, 5}),
                   .batch_gap = one_of({0, 5}),
                   .broadcast = one_of({"none", "a", "b"}),
                   .bias = one_of({"none", "m", "n"}),
                   .activation = one_of({"none", "none", "relu", "gelu", "gelu_tanh", "silu"})};
  return task;
}

TEST(FusedVerdict, ARightKernelPassesOnEveryKindOfData) {
  const std::vector<std::string>& kinds = find_setting("inputs")->choices;
  for (std::uint64_t seed = 0; seed < 220; ++seed) {
    Task task = random_fused_task(seed);
    task.settings.inputs = kinds[seed % kinds.size()];
    const Outcome outcome = outcome_with(task, {});
    EXPECT_EQ(outcome.status, Status::kPass) << seed << ": " << outcome.reason;
  }
}

TEST(FusedVerdict, OneWrongEntryInOneTimedLaunchIsFoundInItsMatrix) {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    const Task task = random_fused_task(seed);
    const std::uint64_t size = std::uint64_t{1} * task.m * task.n;
    const std::uint64_t entry = RandomField(seed).below(size * task.settings.batch_count, 99);
    const Outcome outcome = outcome_with(task, {4, entry});
    EXPECT_THAT(outcome.reason,
                testing::HasSubstr(fmt::format("C[{}][{}]", entry % size / task.n, entry % task.n)))
        << seed;
    if (task.settings.batch_count == 1) continue;
    EXPECT_THAT(outcome.reason, testing::HasSubstr(fmt::format("in matrix {} of", entry / size)));
  }
}

}  // namespace
}  // namespace gemmlab
