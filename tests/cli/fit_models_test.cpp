// The script that fits the time models' constants.
#include <regex>

#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class FitModels : public RunnerTest {
 protected:
  void SetUp() override {
    if (python_.empty()) GTEST_SKIP() << "there is no Python with SciPy";
  }
  [[nodiscard]] Ran fit(const std::string& records) const {
    return run(in_project("scripts/fit-models.py") + " --header constants.hpp " + records, python_);
  }

  std::string python_ = python_that_can("import scipy");
  std::string shipped_ = read_file(kProject / "variants/gemm/models/constants.hpp");
};

TEST_F(FitModels, FindsASpoiledConstantAgainFromTheShippedRecords) {
  const std::regex constant(R"(entries_a_cycle = ([\d.]+))");
  const auto value_in = [&](const std::string& header) {
    std::smatch found;
    return std::regex_search(header, found, constant) ? std::stod(found[1]) : 0;
  };
  write("constants.hpp", std::regex_replace(shipped_, constant, "entries_a_cycle = 15"));
  const Ran ran = fit(in_project("tests/data/model_times.jsonl"));
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  const std::string fitted = read_file(path("constants.hpp"));
  EXPECT_NEAR(value_in(fitted) / value_in(shipped_), 1, 0.05);
  const std::regex number(R"(= [\d.e+-]+;)");
  EXPECT_EQ(std::regex_replace(fitted, number, ""), std::regex_replace(shipped_, number, ""));
}

TEST_F(FitModels, LeavesTheHeaderAloneIfTheRecordsAreNoGood) {
  write("constants.hpp", shipped_);
  write("table.csv", "variant,m\n");
  EXPECT_THAT(fit("table.csv").err, HasSubstr("table.csv:1: this is not a record"));
  write("other.jsonl", R"({"variant": "mine", "settings": {}, "median_ms": 1})");
  EXPECT_THAT(fit("other.jsonl").err, HasSubstr("no record is a time of"));
  const std::string records = read_file(kProject / "tests/data/model_times.jsonl");
  write("nan.jsonl", std::regex_replace(records.substr(0, records.find('\n')),
                                        std::regex(R"(median_ms":[^,]+)"), R"(median_ms":NaN)"));
  EXPECT_THAT(fit("nan.jsonl").err, HasSubstr("out of range"));
  write("batches.jsonl", replaced(records, R"("settings":{)", R"("settings":{"batch_count":2,)"));
  EXPECT_THAT(fit("batches.jsonl").err, HasSubstr("no record is a time of"));
  EXPECT_TRUE(read_file(path("constants.hpp")) == shipped_);
}

}  // namespace
}  // namespace gemmlab
