// The timing loop's schedule, on a device whose clock the test sets.
#include "measure/trial.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <gemmlab/operands.hpp>

#include "../support/scripted_device.hpp"

namespace gemmlab {
namespace {

class TrialLoop : public testing::Test {
 protected:
  // Right kernels for 1x1x1, one for each letter.
  void run(const std::string& letters, const Protocol& protocol, const char* cache,
           const std::function<double(int)>& time_of_launch) {
    std::vector<VariantEntry> variants;
    for (const char letter : letters) {
      const auto launch = [&, letter](const void* operands, void* /*stream*/) {
        const auto g = Gemm<double>::of(*static_cast<const Product*>(operands));
        *g.c = *g.a * *g.b;
        // Once, in a launch that gets no full check.
        if (letter == 'X' && launches_ == 6) g.c[5] = 0;
        inputs_.insert(*g.a);
        device_.log += letter;
        device_.clock_ms = time_of_launch(++launches_);
      };
      variants.push_back(
          {{.name = "", .layouts = {"rrr"}},
           "gemm",
           "f64",
           "",
           [launch](const Product&, const Params&) { return ErasedLaunch{launch, {}}; }});
    }
    std::vector<Contender> contenders;
    contenders.reserve(variants.size());
    for (const VariantEntry& variant : variants) contenders.push_back({&variant, {}});
    run_trial({.settings = {.cache = cache}}, protocol, device_, contenders, device_);
  }

  ScriptedDevice device_;
  std::set<double> inputs_;
  int launches_ = 0;
};

TEST_F(TrialLoop, RoundsAreInterleavedAndRotatedOnChangingInputs) {
  run("ABC", {.repetitions = 3, .warmup = 1}, "warm", [](int launch) { return launch; });
  std::erase_if(device_.log, [](char step) { return std::isupper(step) == 0; });
  EXPECT_EQ(device_.log,
            "ABC"
            "ABC"
            "ABC"
            "ABC"
            "BCA"
            "CAB"
            "ABC"
            "ABC");
  EXPECT_THAT(device_.outcomes[0].samples_ms, testing::ElementsAre(10, 15, 17));
  EXPECT_EQ(inputs_.size(), 2 + 12 + 2);
}

TEST_F(TrialLoop, OnlyTheLaunchIsBetweenTheClocks) {
  run("A", {.repetitions = 1, .warmup = 0}, "cold", [](int) { return 1; });
  EXPECT_EQ(device_.log,
            "eA"
            "he[A]"
            "he[A]"
            "eA"
            "eA");
}

TEST_F(TrialLoop, AStrayWriteIsPutDownToTheLaunchThatMadeIt) {
  run("XBC", {.repetitions = 3, .warmup = 2}, "warm", [](int) { return 1; });
  EXPECT_THAT(device_.outcomes[0].reason,
              testing::HasSubstr("on launch 3, after 2 that looked right: it writes after C"));
  EXPECT_EQ(device_.outcomes[1].status, Status::kPass);
  EXPECT_EQ(device_.outcomes[2].status, Status::kPass);
}

TEST_F(TrialLoop, ADeviceWithoutFp64SkipsWithThatReason) {
  device_.lose_fp64();
  run("A", {}, "warm", [](int) { return 1; });
  EXPECT_EQ(device_.outcomes[0].status, Status::kSkipped);
  EXPECT_THAT(device_.outcomes[0].reason, testing::HasSubstr("no FP64"));
  EXPECT_EQ(launches_, 0);
}

TEST_F(TrialLoop, AutoStopsEarlyOnASteadyKernel) {
  run("A", {.repetitions = Protocol::kAuto}, "warm", [](int) { return 1; });
  EXPECT_EQ(device_.outcomes[0].samples_ms.size(), Protocol::kFewestAutoRounds);
}

TEST_F(TrialLoop, AutoGoesOnUntilANoisyMedianSettles) {
  run("A", {.repetitions = Protocol::kAuto}, "warm",
      [](int launch) { return 1 + 0.1 * (launch * 37 % 101) / 101; });
  EXPECT_GT(device_.outcomes[0].samples_ms.size(), 30);
  EXPECT_TRUE(median_is_stable(device_.outcomes[0].samples_ms));
}

}  // namespace
}  // namespace gemmlab
