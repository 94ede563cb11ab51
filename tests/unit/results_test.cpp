#include <gmock/gmock.h>

#include "measure/statistics.hpp"
#include "results/formats.hpp"
#include "results/stored.hpp"
#include "run/scoring.hpp"
#include "support/random.hpp"
#include "worker/wire.hpp"

namespace gemmlab {
namespace {

Record gpu_record(const Outcome& outcome, const Samples& baseline) {
  const Kernel kernel{"=1+1"};
  return to_record(make_result({.m = 1000, .n = 1000, .k = 1000}, {&kernel}, outcome,
                               {.samples_ms = baseline}, {{"cuda", "a\"b,c", "sm_90"}}));
}

TEST(Records, EnergiesFollowFromThePowerOfASustainedRun) {
  const Kernel kernel{"mine"};
  const auto record_of = [&](double paused_ms) {
    const auto drawing = [&](double watts, double ms) {
      return Outcome{.status = Status::kPass,
                     .samples_ms = {ms},
                     .sensors = {.power_w = watts},
                     .paused_ms = paused_ms};
    };
    return to_record(make_result({.m = 1000, .n = 1000, .k = 1000}, {&kernel},
                                 Json(drawing(500, 2)).get<Outcome>(), drawing(750, 4),
                                 {{"cuda", "a", "sm_90"}}));
  };
  const Record record = record_of(1);
  EXPECT_EQ(record["vs_paused"], 0.5);
  EXPECT_EQ(record["energy_j"], 1);
  EXPECT_EQ(record["gflop_per_joule"], 2);
  EXPECT_EQ(record["efficiency_vs_vendor"], 3);
  EXPECT_FALSE(record_of(0).contains("energy_j"));
}

TEST(Records, SpeedsFollowFromTheMedians) {
  EXPECT_TRUE(
      gpu_record({Status::kPass, "", {4, 1, 2, 2, 2}}, {3, 3, 9, 3, 3, 3})["vs_vendor_interval"]
          .is_null());
  const Record record = gpu_record({Status::kPass, "", {4, 1, 2, 2, 2, 2}}, {3, 3, 9, 3, 3, 3});
  EXPECT_EQ(record["median_ms"], 2);
  EXPECT_EQ(record["gflops"], 1000);
  EXPECT_EQ(record["vs_vendor"], 1.5);
  EXPECT_LT(record["vs_vendor_interval"][0], 1.5);
  EXPECT_GT(record["vs_vendor_interval"][1], 1.5);
  EXPECT_TRUE(gpu_record({Status::kPass, "", {1}}, {})["vs_vendor"].is_null());
}

TEST(Records, AWrongKernelNeverGetsASpeed) {
  const Record record = gpu_record({Status::kWrong, "C[0][0]", {1, 2, 3}}, {1});
  for (const char* field : {"samples_ms", "median_ms", "gflops", "vs_vendor"})
    EXPECT_TRUE(record.at(field).is_null()) << field;
}

TEST(Records, AnImaginaryBetaCountsAsAReadOfC) {
  Record record = gpu_record({.status = Status::kPass, .samples_ms = {1}}, {});
  EXPECT_FALSE(unpack(record).reads_c);
  record["settings"]["beta_imag"] = 0.5;
  EXPECT_TRUE(unpack(record).reads_c);
}

TEST(Records, EachMetricGoesFromTheWorkerToItsColumnAndBack) {
  for (const Metric& metric : all_metrics()) {
    Outcome outcome{Status::kPass};
    outcome.metrics.*metric.member = 4321;
    const Record record = gpu_record(Json(outcome).get<Outcome>(), {});
    EXPECT_EQ(record.at(metric.name), 4321);
    EXPECT_EQ(unpack(record).*metric.member, 4321) << metric.name;
    EXPECT_EQ(contains(render_csv({&record, 1}), ",4321"), metric.column >= 0) << metric.name;
  }
}

TEST(Records, SurviveARoundTripThroughEachFormatThatIsRead) {
  const ScratchFolder scratch;
  const Strings pieces{"\"", "\\", ",", "\n", "\r", "]", "}", "{", "é", "=", " ", "x"};
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const RandomField random(seed);
    std::vector<Record> records;
    for (std::uint64_t i = 0; i <= seed % 5; ++i) {
      Outcome outcome{static_cast<Status>(random.below(kStatusNames.size(), i))};
      for (std::uint64_t part = 0; part < 8; ++part) {
        outcome.reason += pieces[random.below(pieces.size(), 10 * i + part)];
        outcome.samples_ms.push_back(std::exp(20 * random.uniform(10 * i + part)));
      }
      records.push_back(gpu_record(outcome, outcome.samples_ms));
    }
    for (const Format format : {Format::kJson, Format::kJsonl}) {
      replace_file(scratch.path() / "records", render(format, records));
      std::vector<Record> read;
      for (const StoredRecord& record : records_in(JsonFile(scratch.path() / "records")))
        read.push_back(Json::parse(record.text));
      ASSERT_EQ(read, records) << seed;
      ASSERT_EQ(render_csv(read), render_csv(records)) << seed;
    }
  }
}

TEST(Csv, TextStaysText) {
  const std::vector<Record> records{gpu_record({Status::kPass, "", {1}}, {})};
  EXPECT_THAT(render_csv(records), testing::AllOf(testing::HasSubstr("\n1,'=1+1,gemm,"),
                                                  testing::HasSubstr(R"(,"a""b,c",)")));
  EXPECT_EQ(csv_cell(-2), "-2");
  EXPECT_EQ(csv_cell(" @SUM(A1)"), "' @SUM(A1)");
}

TEST(Statistics, TheRatiosIntervalCoversTheTruthAbout95TimesIn100) {
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    Samples slow;
    Samples fast;
    for (int i = 0; i < 20; ++i) {
      slow.push_back(2 * std::exp(0.1 * RandomField(seed).normal(i)));
      fast.push_back(std::exp(0.1 * RandomField(seed).normal(100 + i)));
    }
    const Interval interval = ratio_interval(slow, fast);
    covered += interval.low <= 2 && 2 <= interval.high ? 1 : 0;
  }
  EXPECT_THAT(covered, testing::AllOf(testing::Ge(930), testing::Le(995)));
}

TEST(Statistics, AnOutlierDoesNotUnsettleTheMedian) {
  EXPECT_TRUE(median_is_stable({1, 1, 1.001, 1, 1, 1.002, 1, 1, 50, 1}));
  EXPECT_FALSE(median_is_stable({1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 1.9}));
}

}  // namespace
}  // namespace gemmlab
