// A bias and an activation, from users' files and as users type them.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Fusions : public DeviceTest {
 protected:
  [[nodiscard]] Ran layers(const std::string& flags) const {
    return on_device("--shapes 40x36x50 --repetitions 2 --kernel " +
                     in_project("tests/kernels/layers.cu") + " " + flags);
  }

  static std::set<std::string> passing(const Ran& ran) {
    std::set<std::string> names;
    for (const Record& record : ran.records()) {
      if (record["status"] == "pass") names.insert(record["variant"].get<std::string>());
    }
    return names;
  }
};
GEMMLAB_ON_EACH_DEVICE(Fusions);

TEST_P(Fusions, ABiasIsGivenUnaskedAndEachMistakeIsNamed) {
  const Ran ran = layers("");
  EXPECT_THAT(passing(ran), ElementsAre("float_bias", "half_bias", "linear", "vendor")) << ran.err;
  for (const auto& [name, cause] : std::map<std::string, std::string>{
           {"wrong_twice", "the bias is added 2 times"},
           {"wrong_at_edge", "columns (32 to 35); the bias is left out there"},
           {"relu", "would pass with --activation relu."},
           {"gelu", "would pass with --activation gelu."},
           {"gelu_tanh", "would pass with --activation gelu_tanh."},
           {"half_silu", "would pass with --activation silu."},
           {"along_rows", "would pass with --bias m --activation relu."}})
    EXPECT_THAT(ran.record_of(name).value("reason", ""), HasSubstr(cause)) << name;
  EXPECT_EQ(ran.record_of("float_bias")["settings"]["bias_dtype"], "f32");
}

TEST_P(Fusions, EachActivationPassesItsOwnKernelsAndNoOthers) {
  EXPECT_THAT(passing(layers("--activation relu")), ElementsAre("relu", "vendor"));
  EXPECT_THAT(passing(layers("--activation silu")), ElementsAre("half_silu", "silu", "vendor"));
  const Ran gelu = layers("--activation gelu");
  EXPECT_THAT(passing(gelu), ElementsAre("gelu", "vendor"));
  EXPECT_THAT(gelu.record_of("gelu_tanh").value("reason", ""),
              HasSubstr("would pass with --activation gelu_tanh"));
  EXPECT_THAT(gelu.record_of("wrong_in_one_entry").value("reason", ""), HasSubstr("C[21][13]"));
  EXPECT_THAT(gelu.record_of("linear").value("reason", ""), HasSubstr("activation is not applied"));
}

TEST_P(Fusions, AnExpressionServesUsersKernelsAndShippedOnes) {
  const Ran ran = layers("--activation 'fmin(fmax(2 * x, -1), 1)' --variant matmul_auto");
  EXPECT_THAT(passing(ran), ElementsAre("clamped", "matmul_auto", "vendor")) << ran.err;
  EXPECT_EQ(ran.record_of("matmul_auto")["reported"]["epilogue"], "second kernel");
}

class FusionsOnCpu : public CpuTest {};

TEST_F(FusionsOnCpu, AnExpressionMayOverflowLeaveItsDomainOrJump) {
  write(
      "c.yaml",
      R"(activation: [GELU-tanh, 'x < 0 ? log(x + 1) : std::max(x, 0.5f) + floor(x) * exp(50 * x)'])");
  const Ran ran = on_cpu(
      "--config c.yaml --variant vendor --dtype f32,f16 --n 24 --bias m --inputs uniform,huge");
  EXPECT_THAT(ran.column("status"), AllOf(testing::SizeIs(8), AllAre("pass")))
      << ran.out << ran.err;
}

TEST_F(FusionsOnCpu, BadInputNamesItsCause) {
  expect_refusals({{"--activation gelu_tan", "did you mean 'gelu_tanh'"},
                   {"--activation 'fmin(x, 1'", "brackets"},
                   {"--activation '1 + y'", "or an expression in x"},
                   {"--activation 'swish(x)'", "does not compile"},
                   {"--activation x+" + std::string(1000, '1'), "limit of 1000"},
                   {"--activation gelu --dtype i32", "only activation for i32 is relu"},
                   {"--bias n --bias-dtype f32 --dtype f64", "goes with a 16-bit dtype"},
                   {"--bias k", "unknown bias"},
                   {"--batch-count 0", "at least 1"}});
}

}  // namespace
}  // namespace gemmlab
