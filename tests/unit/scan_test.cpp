// Every entry of every timed launch is checked, on inputs that never repeat.
#include <gmock/gmock.h>

#include <gemmlab/operands.hpp>
#include <set>

#include "../support/scripted_device.hpp"
#include "check/scanner.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

enum class Lapse : std::uint8_t { kOneEntry, kWritesNothing };

// A right gemm, but for one launch.
class SlippingKernel {
 public:
  SlippingKernel(Task task, int bad_launch, Lapse lapse = Lapse::kOneEntry)
      : task_(std::move(task)), bad_launch_(bad_launch), lapse_(lapse) {}

  Outcome run(const Protocol& protocol) {
    const auto launch = [this](const void* operands, void* /*stream*/) {
      task_.dtype.visit([&]<class T>(T /*element*/) {
        multiply(LayoutGemm<T>::of(*static_cast<const Product*>(operands)));
      });
    };
    const VariantEntry variant{
        {.name = "", .layouts = {task_.settings.layout}},
        "gemm",
        task_.dtype.name(),
        "",
        [&](const Product&, const Params&) { return ErasedLaunch{launch, {}}; }};
    ScriptedDevice device;
    run_trial(task_, protocol, device, {{&variant, {}}}, device);
    return device.outcomes[0];
  }

  std::vector<std::vector<double>> inputs;  // A and B, of each launch

 private:
  template <class T>
  void multiply(const LayoutGemm<T>& g) {
    using Sum = std::conditional_t<std::is_integral_v<T>, unsigned, SumOf<T>>;
    std::vector<double>& seen = inputs.emplace_back();
    const bool is_bad = std::ssize(inputs) == bad_launch_;
    if (is_bad && lapse_ == Lapse::kWritesNothing) return;
    const std::uint64_t slip = RandomField(task_.seed).below(std::uint64_t{1} * g.m * g.n, 0);
    for (int entry = 0; entry < g.m * g.n; ++entry) {
      const int row = entry / g.n, column = entry % g.n;
      Sum sum = 0;
      for (int step = 0; step < g.k; ++step) {
        const SumOf<T> a = g.a_at(row, step);
        const SumOf<T> b = g.b_at(step, column);
        if (row == g.m - 1 && column == 0) seen.insert(seen.end(), {1.0 * a, 1.0 * b});
        sum += static_cast<Sum>(a) * static_cast<Sum>(b);
      }
      T* c = &g.c_at(row, column);
      sum = static_cast<Sum>(g.alpha) * sum +
            (g.beta != 0 ? static_cast<Sum>(g.beta) * static_cast<Sum>(*c) : 0);
      if (is_bad && std::cmp_equal(entry, slip)) sum += 4;
      *c = static_cast<T>(sum);
    }
  }

  Task task_;
  int bad_launch_;
  Lapse lapse_;
};

Task task_to_scan(std::uint64_t seed) {
  const RandomField random(seed);
  const auto below = [&](int limit, int at) { return static_cast<int>(random.below(limit, at)); };
  const Strings types{"f64", "f32", "i32", "f16", "bf16"};
  return {.dtype = ElementType::named(types[seed % types.size()]).value_or(ElementType()),
          .m = 1 + below(seed % 3 == 0 ? 3 : 70, 0),
          .n = 1 + below(seed % 3 == 0 ? 1500 : 70, 1),
          .k = 1 + below(24, 2),
          .settings = {.alpha = below(2, 3) == 0 ? 1.0 : -2.0,
                       .beta = 3.0 * below(2, 4),
                       .layout = GemmLayout::all()[below(8, 5)],
                       .pad_a = below(3, 6),
                       .pad_b = below(3, 7),
                       .pad_c = below(3, 8)},
          .seed = seed};
}

TEST(Scan, FindsOneWrongEntryInAnyTimedLaunch) {
  constexpr Protocol kProtocol{.repetitions = 6, .warmup = 0};
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const Task task = task_to_scan(seed);
    const int bad_launch = 3 + static_cast<int>(seed % 6);
    EXPECT_EQ(SlippingKernel(task, 0).run(kProtocol).reason, "") << seed;
    const Outcome outcome = SlippingKernel(task, bad_launch).run(kProtocol);
    EXPECT_THAT(outcome.reason, testing::StartsWith("on launch " + std::to_string(bad_launch)))
        << seed;
  }
}

// Short rows and few digits make it likeliest that the weights cancel.
TEST(Scan, FindsAResultThatWasNeverWritten) {
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    Task task = task_to_scan(seed);
    task.m = task.n = 2 + 2 * static_cast<int>(seed % 2);
    task.settings.beta = 0;
    const Outcome outcome =
        SlippingKernel(task, 3, Lapse::kWritesNothing).run({.repetitions = 1, .warmup = 1});
    EXPECT_THAT(outcome.reason, testing::StartsWith("on launch 3")) << seed;
  }
}

TEST(Scan, SeesAnErrorThatAllEntriesOfACellShare) {
  const std::vector<double> zeros(64), ones(64, 1);
  const auto matrix_of = [](const std::vector<double>& values) {
    return ScanMatrix{values.data(), ElementType::of<double>(), 0, 1};
  };
  std::array<double, 2> sums_of_a{}, sums_of_b{};
  for (std::uint64_t seed = 1; seed <= 2000; ++seed) {
    const std::int64_t width = 2 << (seed % 6);
    const std::uint64_t worst = host_passes().scan({.a = matrix_of(zeros),
                                                    .b = matrix_of(zeros),
                                                    .c = matrix_of(ones),
                                                    .rows = 1,
                                                    .columns = width,
                                                    .depth = 1,
                                                    .width = width,
                                                    .segments = 1,
                                                    .key = RandomField(seed).bits(0),
                                                    .sums_of_b = sums_of_b.data(),
                                                    .sums_of_a = sums_of_a.data()});
    EXPECT_GT(std::bit_cast<float>(static_cast<unsigned>(worst >> 32)), 1e-9) << seed;
  }
}

TEST(Draws, NeverRepeatInAnyKindOfDataOrFromRunToRun) {
  constexpr int kRounds = 4;
  for (const std::string& inputs : find_setting("inputs")->choices) {
    for (const char* type : {"f64", "bf16", "i32"}) {
      const Task task{.dtype = ElementType::named(type).value_or(ElementType()),
                      .m = 3,
                      .n = 2,
                      .k = 64,
                      .settings = {.inputs = inputs}};
      std::set<std::vector<double>> timed;
      for (int run = 0; run < 2; ++run) {
        SlippingKernel kernel(task, 0);
        ASSERT_EQ(kernel.run({.repetitions = kRounds, .warmup = 0}).reason, "") << inputs << type;
        timed.insert(kernel.inputs.begin() + 2, kernel.inputs.begin() + 2 + kRounds);
        const auto is_zero = [](double value) { return value == 0; };
        EXPECT_TRUE(std::ranges::equal(kernel.inputs[1], kernel.inputs[2], {}, is_zero, is_zero))
            << inputs;
      }
      EXPECT_EQ(timed.size(), 2 * kRounds) << inputs << type;
    }
  }
}

TEST(Draws, TheOneOfAFailureRepeatsItsInputs) {
  const Task task = task_to_scan(5);
  SlippingKernel failing(task, 4);
  const Outcome failure = failing.run({.repetitions = 3, .warmup = 0});
  ASSERT_NE(failure.draw, 0);
  SlippingKernel again(task, 0);
  again.run({.repetitions = 1, .warmup = 0, .draw = failure.draw});
  EXPECT_EQ(again.inputs[1], failing.inputs[3]);
}

}  // namespace
}  // namespace gemmlab
