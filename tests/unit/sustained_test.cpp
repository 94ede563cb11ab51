// Long runs, on a device whose clock the test sets, and the sums over a card's sensors.
#include <gmock/gmock.h>

#include <gemmlab/operands.hpp>
#include <random>

#include "../support/scripted_device.hpp"
#include "measure/sensor_log.hpp"

namespace gemmlab {
namespace {

using testing::HasSubstr;

class LongRun : public testing::Test {
 protected:
  // A kernel for 1x1x1 that returns its time. `repeats` counts the launches just before it.
  using Kernel = std::function<double(const Gemm<double>& g, int repeats)>;

  static double multiply(const Gemm<double>& g, double milliseconds = 1) {
    *g.c = *g.a * *g.b + (g.beta != 0 ? g.beta * *g.c : 0);
    return milliseconds;
  }

  Outcome run(const Kernel& kernel, double beta = 0) {
    int repeats = 0;
    const auto launch = [&](const void* operands, void* /*stream*/) {
      const char last_step = device_.log.empty() ? ' ' : device_.log.back();
      if (last_step == '[') {
        device_.clock_ms = repeats = 0;
        device_.log += 'k';
      }
      const double time = kernel(Gemm<double>::of(*static_cast<const Product*>(operands)),
                                 last_step == 'k' ? ++repeats : 0);
      if (last_step == '[' || last_step == 'k') device_.clock_ms += time;
    };
    const VariantEntry variant{
        {.name = "", .layouts = {"rrr"}}, "gemm", "f64", "", [&](const Product&, const Params&) {
          return ErasedLaunch{launch, {}};
        }};
    run_trial({.settings = {.beta = beta, .sustained = 1}}, {.repetitions = 3}, device_,
              {{&variant, {}}}, device_);
    return device_.outcomes[0];
  }

  ScriptedDevice device_;
};

TEST_F(LongRun, TheSamplesComeFromAfterTheClockHasSettled) {
  double launches = 0;
  const Outcome outcome = run([&](const Gemm<double>& g, int /*repeats*/) {
    return multiply(g, 1 + std::min(++launches, 1000.0) / 5000);
  });
  EXPECT_EQ(outcome.status, Status::kPass);
  EXPECT_NEAR(median(outcome.samples_ms), 1.2, 1e-6);
  EXPECT_NEAR(outcome.paused_ms, 1, 0.01);
  EXPECT_THAT(outcome.warnings, testing::IsEmpty());
}

TEST_F(LongRun, OneThatNeverSettlesEndsWithAWarning) {
  double launches = 0;
  const Outcome outcome = run(
      [&](const Gemm<double>& g, int /*repeats*/) { return multiply(g, 1 + ++launches / 2000); });
  EXPECT_THAT(outcome.warnings, testing::ElementsAre(HasSubstr("still changing")));
  EXPECT_LT(launches, 3100);
}

TEST_F(LongRun, AKernelThatAddsToCIsRightAndSeesNoOverflow) {
  double largest = 0;
  const auto kernel = [&](const Gemm<double>& g, int repeats) {
    if (repeats > 0) largest = std::max(largest, std::abs(*g.c));
    return multiply(g);
  };
  EXPECT_EQ(run(kernel, 2).status, Status::kPass);
  EXPECT_THAT(largest, testing::AllOf(testing::Gt(0), testing::Lt(10)));
}

TEST_F(LongRun, AKernelThatFailsOnlyBackToBackGetsNoSpeed) {
  const Outcome outcome = run([](const Gemm<double>& g, int repeats) {
    multiply(g);
    *g.c += repeats > 5 ? 1 : 0;
    return 1;
  });
  EXPECT_EQ(outcome.status, Status::kWrong);
  EXPECT_THAT(outcome.reason, HasSubstr("launches back to back"));
  EXPECT_THAT(outcome.samples_ms, testing::IsEmpty());
}

TEST_F(LongRun, AKernelThatSkipsOrKeepsItsWorkGetsNoSpeed) {
  double last = 0;
  const auto is_repeated = [&](const Gemm<double>& g) { return std::exchange(last, *g.a) == *g.a; };
  EXPECT_EQ(run([&](const Gemm<double>& g, int /*repeats*/) {
              return is_repeated(g) ? 1 : multiply(g);
            }).status,
            Status::kWrong);
  const Outcome keeping = run([&](const Gemm<double>& g, int /*repeats*/) {
    return multiply(g, is_repeated(g) ? 0.1 : 1);
  });
  EXPECT_EQ(keeping.status, Status::kSkipped);
  EXPECT_THAT(keeping.reason, HasSubstr("as if it kept its result"));
  const Outcome halving =
      run([&](const Gemm<double>& g, int repeats) { return multiply(g, repeats > 0 ? 0.5 : 1); });
  EXPECT_THAT(halving.warnings, testing::ElementsAre(HasSubstr("may be reusing work")));
}

TEST_F(LongRun, AMachineThatWasBusyAtFirstCastsNoSuspicion) {
  int launches = 0;
  const Outcome outcome = run([&](const Gemm<double>& g, int /*repeats*/) {
    return multiply(g, ++launches < 10 ? 20 : 1);
  });
  EXPECT_EQ(outcome.status, Status::kPass);
  EXPECT_THAT(outcome.warnings, testing::IsEmpty());
}

TEST(SensorMeans, ThePowerFollowsFromACounterThatMovesInSteps) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> fraction;
  for (int round = 0; round < 100; ++round) {
    const double watts = 100 + 600 * fraction(random), start = fraction(random);
    std::vector<Reading> readings;
    for (int at = 0; at < 200; ++at) {
      const double now = start + at * 0.01;
      readings.push_back({now,
                          {.clock_mhz = 1400 + at % 2 * 200,
                           .power_w = 1,
                           .joules = 1e9 + watts * std::floor(now * 10) / 10,
                           .throttling = at == 50 ? "power cap" : "none"}});
    }
    const Sensors mean = mean_of(readings);
    EXPECT_NEAR(mean.power_w, watts, watts / 100);
    EXPECT_EQ(mean.clock_mhz, 1500);
    EXPECT_EQ(mean.throttling, "power cap");
    EXPECT_FALSE(mean_of(std::span(readings).first(20)).power_w.is_known());
  }
}

TEST(SensorMeans, WithNoCounterThePowerIsTheMeanOfTheReadings) {
  const std::vector<Reading> readings{{0, {.power_w = 500}}, {1, {}}, {2, {.power_w = 700}}};
  EXPECT_EQ(mean_of(readings).power_w, 600);
  EXPECT_FALSE(mean_of(readings).clock_mhz.is_known());
}

}  // namespace
}  // namespace gemmlab
