// Lost digits, and `--precision`.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Digits : public DeviceTest {
 protected:
  [[nodiscard]] Ran lost_digits(const std::string& arguments) const {
    return on_device("--kernel " + in_project("tests/kernels/lost_digits.hip") +
                     " --repetitions 1 --warmup 0 --alpha 0.7 --beta 0.3 " + arguments);
  }
  static Strings passing_in(const Ran& ran) {
    Strings names;
    for (const Record& record : ran.records()) {
      if (record["status"] == "pass" && record["variant"] != "vendor")
        names.push_back(record["variant"]);
    }
    return names;
  }
};

TEST_P(Digits, EachLossIsFoundAtAnyDepthWithThePrecisionThatWouldPass) {
  for (const std::string shape : {"20x24x4096", "4x4x131072"}) {
    const Ran ran = lost_digits("--shapes " + shape);
    EXPECT_THAT(passing_in(ran), ElementsAre("whole")) << shape;
    for (const auto& [name, precision] :
         {std::pair("a_23", "23"), {"b_tf32", "tf32"}, {"both_bf16", "bf16"}, {"old_c_20", "20"}})
      EXPECT_THAT(ran.record_of(name)["reason"].get<std::string>(),
                  testing::EndsWith(std::string("--precision ") + precision))
          << shape;
    for (const char* name : {"tf32_but_short", "half_unless_integers"})
      EXPECT_THAT(to_text(ran.record_of(name)["reason"]), Not(HasSubstr("would pass"))) << shape;
  }
}

TEST_P(Digits, ALowerPrecisionAdmitsThatLossAndNoOther) {
  const Ran ran = lost_digits("--shapes 20x24x4096 --precision TF32");
  EXPECT_THAT(passing_in(ran), ElementsAre("whole", "a_23", "b_tf32", "old_c_20", "alpha_16"));
  EXPECT_EQ(ran.record_of("vendor")["status"], "pass");
  EXPECT_EQ(ran.record_of("whole")["settings"]["precision"], "tf32");
  EXPECT_GT(ran.record_of("whole")["accuracy_bits"], 18);
  EXPECT_NEAR(ran.record_of("b_tf32")["accuracy_bits"].get<double>(), 12, 1);
  EXPECT_THAT(lost_digits("--precision half").err, HasSubstr("unknown precision 'half'"));
}

TEST_P(Digits, CheckTriesScalarsThatNeedEveryDigit) {
  EXPECT_EQ(
      on_device("check --n 16 --kernel " + in_project("tests/kernels/lost_digits.hip:alpha_16"))
          .exit_code,
      1);
}

GEMMLAB_ON_EACH_DEVICE(Digits);

}  // namespace
}  // namespace gemmlab
