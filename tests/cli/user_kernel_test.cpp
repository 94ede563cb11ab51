// `--kernel`.
#include "support/kernel_text.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

using OwnFile = DeviceTest;

TEST_P(OwnFile, AWholeCudaProgramRunsAsItIs) {
  const Ran ran =
      on_device("--n 33 --repetitions 1 --kernel " + in_project("tests/kernels/tutorial.cu"));
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("fill("));
  EXPECT_EQ(ran.record_of("sgemm")["status"], "pass");
  EXPECT_EQ(ran.record_of("sgemm")["dtype"], "f32");
  EXPECT_EQ(ran.record_of("sgemm")["params"], Json({{"block", 8}, {"tile", 8}}));
  EXPECT_EQ(ran.record_of("dynamic")["status"], "pass");
  EXPECT_EQ(ran.record_of("dynamic")["dtype"], "i32");
  EXPECT_EQ(ran.record_of("vendor")["dtype"], "f32");
  const Record ptx = ran.record_of("with_ptx");
  EXPECT_THAT(to_text(ptx["reason"]), HasSubstr(ptx["backend"] == "hip" ? "inline PTX" : "null"));
}

TEST_P(OwnFile, TheExamplesPass) {
  const Ran ran = on_device("check --kernel " + in_project("examples/plain_kernels.hip") +
                            " --kernel " + in_project("examples/variant_template.hip"));
  EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  for (const char* name : {"simple", "four_each", "my_matmul"})
    EXPECT_EQ(ran.record_of(name)["status"], "pass");
  EXPECT_THAT(ran.column("reason"), testing::Contains(HasSubstr("m = n = k")));
}

TEST_P(OwnFile, AnAwkwardPathStaysText) {
  const std::string file = "it's a \"dir\", $(touch pwned)/k;1.hip";
  write(file, "#include \"offset.h\"\n" + plain_kernel("mine", "kOffset"));
  write(fs::path(file).replace_filename("offset.h"), "constexpr int kOffset = 0;\n");
  const Ran ran = on_device("--n 8 --cache-dir 'my cache' --kernel " + shell_line({file}));
  EXPECT_EQ(ran.record_of("mine")["status"], "pass");
  EXPECT_FALSE(fs::exists(path("pwned")));
}

TEST_P(OwnFile, AValueOutsideTheBuiltListIsCompiledOnDemand) {
  const Ran ran = on_device("--variant matmul_fast --tile 12,16,64 --n 29 --repetitions 1");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass", "skipped"));
  EXPECT_THAT(ran.column("reason").back(), HasSubstr("at most 1024"));
}

TEST_P(OwnFile, OrdinaryCudaCompiles) {
  const Ran ran =
      on_device("--n 37 --repetitions 1 --kernel " + in_project("tests/kernels/ordinary.cu"));
  EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  EXPECT_THAT(ran.err, Not(HasSubstr("does not compile")));
  for (const char* name : {"with_groups", "with_32_lanes", "with_other_types"})
    EXPECT_EQ(ran.record_of(name)["status"], "pass") << name;
  const Record wmma = ran.record_of("with_wmma");
  EXPECT_THAT(to_text(wmma["reason"]), HasSubstr(wmma["backend"] == "hip" ? "WMMA" : "null"));
  EXPECT_EQ(wmma["dtype"], "f32");
}

GEMMLAB_ON_EACH_DEVICE(OwnFile);

using PlainKernels = CpuTest;

// The stand-in header has the attribute that GCC 16's <chrono> brings in through <format>.
TEST_F(PlainKernels, TheKeywordsLeaveTheStandardLibraryAlone) {
  write("newer/chrono",
        "#pragma once\n#include_next <chrono>\n"
        "[[__gnu__::__noinline__]] inline int kept_out_of_line() { return 0; }\n");
  write("k.hip",
        "#include <hip/hip_runtime.h>\n#include <chrono>\n"
        "__noinline__ __device__ int zero() { return kept_out_of_line(); }\n" +
            plain_kernel("mine", "zero()"));
  EXPECT_EQ(on_cpu("--kernel k.hip -I newer --n 8").record_of("mine")["status"], "pass");
}

TEST_F(PlainKernels, ParametersArriveAsMacros) {
  write("k.hip", plain_kernel("mine", "GEMMLAB_UNROLL - 4 + GEMMLAB_TILE - GEMMLAB_BLOCK"));
  const Strings statuses = on_cpu("--kernel k.hip --n 8 --set unroll=4,5").column("status");
  EXPECT_EQ(statuses.at(0), "pass");
  EXPECT_EQ(statuses.at(1), "wrong");
  EXPECT_THAT(on_cpu("--kernel k.hip --set unroll=4 --set unrol=5").err,
              HasSubstr("did you mean 'unroll'?"));
}

TEST_F(PlainKernels, GeometryComesFromFlagsNeverFromAConfig) {
  write("k.hip", plain_kernel("matmul_naive"));
  write("c.yaml", "tile: 32\nn: 40\nvariants: matmul_fast\n");
  const Ran unflagged = on_cpu("--kernel k.hip --config c.yaml");
  EXPECT_EQ(unflagged.record_of("matmul_naive")["status"], "pass");
  EXPECT_THAT(
      unflagged.err,
      HasSubstr(
          "c.yaml:1: a config's tile is for the shipped kernels, and is ignored for matmul_naive"));
  const Record flagged =
      on_cpu("--kernel k.hip --config c.yaml --tile 32").record_of("matmul_naive");
  EXPECT_THAT(to_text(flagged["reason"]),
              HasSubstr("16x16 threads a block, x along columns, and one block for each 32x32"));
}

TEST_F(PlainKernels, TheLimitsAreThoseOfTheArch) {
  write("k.hip", replaced(plain_kernel("big", "0 * pile[0]"), "{\n",
                          "{ __shared__ volatile double pile[7000]; pile[0] = 0;\n"));
  EXPECT_EQ(on_cpu("--kernel k.hip --n 8").record_of("big")["status"], "pass");
  EXPECT_THAT(on_cpu("--kernel k.hip --n 8 --arch sm_90").column("reason").at(0),
              HasSubstr("56000 bytes of shared memory a block is over the limit of 49152"));
  EXPECT_THAT(on_cpu("--kernel k.hip --n 8 --block 33").column("reason").at(0),
              HasSubstr("over the limit of 1024"));
}

TEST_F(PlainKernels, ATemplateRunsAsANamedInstance) {
  write("k.hip", "template <int Offset>\n" + plain_kernel("mine", "Offset"));
  EXPECT_THAT(on_cpu("--kernel k.hip").err, HasSubstr("is a template"));
  EXPECT_EQ(on_cpu("--kernel 'k.hip:mine<0>' --n 8").record_of("mine<0>")["status"], "pass");
  EXPECT_THAT(on_cpu("--kernel k.hip --n 8 --set Offset=0,1 --no-vendor").column("status"),
              ElementsAre("pass", "wrong"));
}

TEST_F(PlainKernels, MistakesInTheFileAreExplained) {
  write("typo.hip", "\n\n" + plain_kernel("mine", "undeclared"));
  write("odd.hip", "__global__ void odd(double* c, int n) {}\n");
  write("empty.hip", "int x;\n");
  const std::map<std::string, Strings> causes{
      {"typo.hip", {"typo.hip:8", "undeclared"}},
      {"odd.hip", {"odd.hip:1", "(A, B, C, m, n, k)", "variant_template.hip"}},
      {"odd.hip:od", {"did you mean 'odd'?"}},
      {"empty.hip", {"no __global__ function"}},
      {"missing.hip", {"cannot read missing.hip"}}};
  for (const auto& [file, parts] : causes) {
    const Ran ran = on_cpu("--kernel " + file);
    EXPECT_EQ(ran.exit_code, 2) << file;
    for (const std::string& part : parts) EXPECT_THAT(ran.err, HasSubstr(part));
  }
}

TEST_F(PlainKernels, ACudaFileHas32LanesUnlessTheArchIsGiven) {
  write("k.cu", plain_kernel("mine", "warpSize - 32"));
  EXPECT_EQ(on_cpu("--kernel k.cu --n 8").record_of("mine")["provenance"]["arch"], "sm_90");
  EXPECT_EQ(on_cpu("--kernel k.cu --n 8").exit_code, 0);
  EXPECT_EQ(on_cpu("--kernel k.cu --n 8 --arch gfx942").exit_code, 1);
}

TEST_F(PlainKernels, TwoFilesMayUseOneName) {
  write("old/k.hip", plain_kernel("mine", "1"));
  write("new/k.hip", plain_kernel("mine"));
  const Ran ran =
      on_cpu("--kernel old/k.hip --kernel new/k.hip --kernel new/k.hip:mine --n 8 --no-vendor");
  EXPECT_THAT(ran.column("variant"), ElementsAre("old/k.hip:mine", "new/k.hip:mine"));
  EXPECT_THAT(ran.column("status"), ElementsAre("wrong", "pass"));
}

TEST_F(PlainKernels, AnErrorOutsideTheKernelIsReportedEachTime) {
  write("k.hip", plain_kernel("mine") + "int main() { return mistyped; }\n");
  for (int run = 0; run < 2; ++run) {
    const Ran ran = on_cpu("--kernel k.hip --n 8");
    EXPECT_THAT(ran.err, AllOf(HasSubstr("k.hip:8"), HasSubstr("mistyped")));
    EXPECT_EQ(ran.record_of("mine")["status"], "pass");
  }
}

TEST_F(PlainKernels, AWrongResultNamesTheGuessFirstWithItsEvidence) {
  write("k.hip",
        plain_kernel("mine") + replaced(plain_kernel("by_columns"), "a[i * n + s] * b[s * n + j]",
                                        "b[i * n + s] * a[s * n + j]"));
  const auto reason = [&](const std::string& arguments) {
    return on_cpu("--n 32 --kernel " + arguments).column("reason").at(0);
  };
  EXPECT_THAT(reason("k.hip:mine --tile 32"),
              AllOf(testing::StartsWith("gemmlab guessed the launch"),
                    HasSubstr("768 of the 1024 entries of C were never written"),
                    HasSubstr("first 16 rows and 16 columns"), HasSubstr("--call 'mine<<<"),
                    Not(HasSubstr("fits the layout"))));
  EXPECT_THAT(reason("k.hip:by_columns"), HasSubstr("try --layout ccc"));
  EXPECT_THAT(reason("k.hip:mine --layout ccc"), HasSubstr("try --layout rrr"));
  EXPECT_EQ(on_cpu("check --kernel k.hip:by_columns --layout ccc").exit_code, 0);
}

TEST_F(PlainKernels, ACauseIsNamedOnlyOnEvidence) {
  write("k.hip", plain_kernel("slightly_off", "1") +
                     replaced(plain_kernel("narrow_a"), "a[i * n + s]", "float(a[i * n + s])") + R"(
__global__ void racing(const double* a, const double* b, double* c, int n) {
  __shared__ double tile[16][16];
  const int x = threadIdx.x, y = threadIdx.y, i = blockIdx.y * 16 + y, j = blockIdx.x * 16 + x;
  double sum = 0;
  for (int s = 0; s < n; s += 16) {
    tile[y][x] = b[(s + y) * n + j];
    __syncthreads();
    for (int t = 0; t < 16; ++t) sum += a[i * n + s + t] * tile[t][x];
  }
  c[i * n + j] = sum;
})");
  const Ran ran = on_cpu("--kernel k.hip --n 32,64 --no-vendor");
  EXPECT_THAT(ran.column("status"), AllAre("wrong"));
  for (const Record& record : ran.records()) {
    const std::string reason = to_text(record["reason"]);
    EXPECT_EQ(contains(reason, "rounded to 24 digits"), record["variant"] == "narrow_a") << reason;
    EXPECT_EQ(contains(reason, "precision"), record["variant"] == "narrow_a") << reason;
    EXPECT_THAT(reason, Not(HasSubstr("another stream")));
  }
}

TEST_F(PlainKernels, ACrashNamesItsLine) {
  write("far.h",
        "\n__device__ double far(const double* a) {\n  return *(volatile double*)(a + (1L << "
        "40));\n}\n");
  write("k.hip", "#include \"far.h\"\n" + plain_kernel("mine", "far(a)") +
                     plain_kernel("asserts", "(assert(n < 0), 0)"));
  const Ran ran = on_cpu("--kernel k.hip --n 40");
  EXPECT_THAT(to_text(ran.record_of("mine")["reason"]), HasSubstr("at far.h:3 "));
  EXPECT_THAT(to_text(ran.record_of("asserts")["reason"]), HasSubstr("at k.hip:14 "));
}

using VariantFiles = CpuTest;

TEST_F(VariantFiles, AVariantThatLaunchesAnotherKeepsItsLimitsAndSettings) {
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

using LoginNode = RunnerTest;

TEST_F(LoginNode, CompilesForAGpuThatIsNotThere) {
  if (!has_backend("hip") && !has_backend("cuda")) GTEST_SKIP() << "no GPU backend was built";
  const Ran ran = run("--compile-only --device gpu --cache-dir cache --kernel " +
                      in_project("tests/kernels/tutorial.cu"));
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_FALSE(fs::is_empty(path("cache")));
}

}  // namespace
}  // namespace gemmlab
