// Lost digits, `--precision`, and whose fault a fault is.
#include "support/kernel_text.hpp"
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

using Blame = CpuTest;

const std::string kHostFunction =
    R"((unsigned N, unsigned M, unsigned K, double* A, unsigned a, double* B, unsigned b, double* C, unsigned c) {
  FIRST;
  for (unsigned i = 0; i < N; ++i) for (unsigned j = 0; j < M; ++j) for (unsigned s = 0; s < K; ++s) C[i * c + j] += A[i * a + s] * B[s * b + j];
}
)";

std::string host_function(const std::string& name, const std::string& first) {
  return "void " + name + replaced(kHostFunction, "FIRST", first);
}

TEST_F(Blame, AnOverrunOfTheHeapStopsTheFunctionThatMadeIt) {
  const std::string copies_b =
      "static double* volatile copy; free(copy); copy = malloc(8 * (K - SHORT) * M); memcpy(copy, "
      "B, 8 * K * M); B = copy";
  write("f.c", "#include <stdlib.h>\n#include <string.h>\n" +
                   host_function("before", replaced(copies_b, "SHORT", "0")) +
                   host_function("overruns", replaced(copies_b, "SHORT", "1")) +
                   host_function("after", ""));
  const Ran ran = on_cpu("--kernel f.c --n 40 --repetitions 2");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "crashed", "pass", "pass"));
  EXPECT_THAT(ran.column("reason").at(1), HasSubstr("at f.c:8"));
}

TEST_F(Blame, SuspectsRunAloneAndACrashThatDoesNotReturnStillCounts) {
  // The trap is sprung by whichever function runs next.
  const std::string springs = "if (getenv(\"TRAP\")) abort()";
  write("f.c", "#include <stdio.h>\n#include <stdlib.h>\n" +
                   host_function("sets_trap", springs + "; setenv(\"TRAP\", \"1\", 1)") +
                   host_function("innocent", springs) +
                   host_function("once", "if (fopen(\"mark\", \"wx\")) abort()"));
  const auto statuses_without = [&](const std::string& name) {
    return on_cpu("--kernel f.c --n 8 --no-vendor --variant '!" + name + "'").column("status");
  };
  EXPECT_THAT(statuses_without("once"), ElementsAre("crashed", "pass"));
  EXPECT_THAT(statuses_without("sets_trap"), ElementsAre("pass", "crashed"));
}

using KernelCache = CpuTest;

TEST_F(KernelCache, FollowsWhatTheCompilerWouldReadAndMendsItself) {
  write("f.c", "#include <offset.h>\n" + host_function("mine", "C[0] += OFFSET"));
  const auto status = [&](const std::string& variables) {
    return on_cpu(variables + " --kernel f.c -I first --n 4 --cache-dir cache")
        .record_of("mine")["status"];
  };
  fs::create_directory(path("first"));
  write("right/offset.h", "#define OFFSET 0\n");
  write("wrong/offset.h", "#define OFFSET 1\n");
  for (const std::string variable : {"CPATH=", "C_INCLUDE_PATH="}) {
    EXPECT_EQ(status(variable + "right"), "pass");
    EXPECT_EQ(status(variable + "wrong"), "wrong");
  }
  write("wrong/offset.h", "#define OFFSET 0\n");
  EXPECT_EQ(status("C_INCLUDE_PATH=wrong"), "pass");
  write("first/offset.h", "#define OFFSET 1\n");
  EXPECT_EQ(status("C_INCLUDE_PATH=wrong"), "wrong");
  for (const char* extension : {".so", ".headers"}) {
    for (const fs::path& entry : fs::directory_iterator(path("cache"))) {
      if (entry.extension() == extension) fs::resize_file(entry, fs::file_size(entry) / 2);
    }
    EXPECT_EQ(status("C_INCLUDE_PATH=wrong"), "wrong");
  }
}

TEST_F(KernelCache, AVariantThatLaunchesAnotherKeepsItsLimitsAndSettings) {
  write("k.hip", "#include <gemmlab/gemm.hpp>\n" + plain_kernel("mine") +
                     R"(using Gemm = gemmlab::Gemm<double>;
const gemmlab::Variant<Gemm> inner{{.name = "inner", .limits = {.n_multiple = 4, .square = true, .product_only = true}},
    [](const gemmlab::Shape&, const gemmlab::Params& params) {
      return [side = 8 + params["pad"]](const Gemm& g, hipStream_t stream) { mine<<<1, dim3(side, side), 0, stream>>>(g.a, g.b, g.c, g.n); };
    }};
const gemmlab::Variant<Gemm> outer{{.name = "outer"},
    [](const gemmlab::Shape& shape, const gemmlab::Params&) { return gemmlab::launch_of<Gemm>("inner", shape); }};
)");
  EXPECT_THAT(on_cpu("--kernel k.hip:outer --n 8,7 --beta 0,1 --no-vendor").column("status"),
              ElementsAre("pass", "skipped", "skipped", "skipped"));
}

}  // namespace
}  // namespace gemmlab
