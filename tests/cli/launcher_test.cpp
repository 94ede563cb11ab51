// Host functions that launch kernels, `--call`, and the flags that a user's file is built with.
#include "support/kernel_text.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

const fs::path kLauncherProject = kProject / "tests/kernels/project";

std::string from_runner(const std::string& name) {
  return " " +
         shell_line({"--kernel", (kLauncherProject / "src/runner.cu").string() + name, "-I",
                     kLauncherProject / "include"}) +
         " ";
}

using Launchers = DeviceTest;

TEST_P(Launchers, EachStyleRunsAndSaysHowItWasTimed) {
  const Ran ran = on_device(from_runner(":run_*") + "--n 24 --repetitions 2");
  EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  const std::map<std::string, std::string> timings{{"run_blas", "default_stream_events"},
                                                   {"run_mkn", "stream_events"},
                                                   {"run_template", "stream_events"},
                                                   {"run_waits", "host_clock"},
                                                   {"run_own_stream", "host_clock"}};
  for (const auto& [name, timing] : timings) {
    EXPECT_EQ(ran.record_of(name)["status"], "pass") << name;
    EXPECT_EQ(ran.record_of(name)["timing"], timing) << name;
  }
  const Record library = ran.record_of("run_library");
  EXPECT_THAT(to_text(library["reason"]),
              HasSubstr(library["backend"] == "cuda" ? "null" : "cuBLAS"));
  EXPECT_THAT(ran.column("variant"), Not(testing::Contains("run_reference")));
}

TEST_P(Launchers, MayUseTheStreamsThatCudaNames) {
  std::string source = plain_kernel("multiply");
  for (const char* stream : {"PerThread", "Legacy"}) {
    source += fmt::format(
        "void run_{0}(const double* a, const double* b, double* c, int n) {{\n"
        "  multiply<<<1, dim3(n, n), 0, cudaStream{0}>>>(a, b, c, n);\n}}\n",
        stream);
  }
  write("k.cu", source);
  const Ran ran = on_device("--kernel 'k.cu:run_*' --n 8 --repetitions 2 --no-vendor");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass")) << ran.out << ran.err;
}

TEST_P(Launchers, WhatASignatureLacksLimitsItsCases) {
  const Ran ran = on_device(from_runner(":run_*") +
                            "--shapes 9x20x13 --alpha 1,2 --pad 0,3 --repetitions 1 --dtype f32");
  EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  std::map<std::string, int> passes;
  for (const Record& record : ran.records())
    passes[record["variant"]] += record["status"] == "pass" ? 1 : 0;
  for (const auto& [name, count] : {std::pair("run_template", 4),
                                    {"run_blas", 2},
                                    {"run_mkn", 1},
                                    {"run_own_stream", 1},
                                    {"run_waits", 0}})
    EXPECT_EQ(passes.at(name), count) << name;
}

TEST_P(Launchers, AnExtensionForPyTorchRunsWithoutIt) {
  const Ran ran = on_device("--shapes 9x20x13 --repetitions 1 --no-vendor --kernel " +
                            shell_line({kLauncherProject / "src/extension.cu"}));
  EXPECT_THAT(ran.err, Not(HasSubstr("not compile")));
  EXPECT_THAT(ran.column("variant"), ElementsAre("run_template", "into", "returned"));
  EXPECT_THAT(ran.column("status"), AllAre("pass"));
}

TEST_P(Launchers, ACallTakesConstantsAndTunes) {
  const std::string call =
      "flat<T, Side><<<dim3(CEIL_DIV(m, Side), CEIL_DIV(n, Side)), Side * Side, Side * Side * 8, "
      "stream>>>"
      "(m, n, k, alpha, A, lda, B, ldb, beta, C, ldc)";
  const Ran tuned = on_device(
      "tune --shapes 9x20x13 --beta 2 --dtype f32 --set Side=4,8 --repetitions 1 -D UNUSED=1 " +
      shell_line({"--kernel", kLauncherProject / "include/tiles.cuh", "--call", call}));
  ASSERT_EQ(tuned.exit_code, 0) << tuned.err;
  const Record winner = on_device("--config tuned.yaml --repetitions 1").record_of("flat");
  EXPECT_EQ(winner["status"], "pass");
  EXPECT_EQ(winner["dtype"], "f32");
  EXPECT_EQ(winner["call"], call);
  EXPECT_EQ(winner["params"], tuned.records().front()["params"]);
  EXPECT_EQ(winner["provenance"]["define"], Json::array({"UNUSED=1"}));
}

GEMMLAB_ON_EACH_DEVICE(Launchers);

using Calls = CpuTest;

TEST_F(Calls, ADryRunShowsTheMapping) {
  EXPECT_THAT(run("--device cpu --dry-run" + from_runner(":detail::run_mkn")).out,
              AllOf(HasSubstr("lab::detail::run_mkn(C, A, B, m, k, n, stream)"),
                    HasSubstr("d_out = C, d_A = A, d_B = B, M = m, K = k, N = n")));
}

TEST_F(Calls, AnAmbiguousLauncherIsRefusedWithOneToCopy) {
  const Ran refused = on_cpu(from_runner(":vague"));
  EXPECT_EQ(refused.exit_code, 2);
  const std::string call = "--call 'vague(A, B, C, m, n, k)'";
  EXPECT_THAT(refused.err, AllOf(HasSubstr("which of x, y and z"), HasSubstr(call)));
  const Ran ran = on_cpu(from_runner("") + call + " --shapes 5x9x7 --beta 0,1 --no-vendor");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "skipped"));
  EXPECT_THAT(ran.column("dtype"), AllAre("f32"));
}

TEST_F(Calls, SetGivesTheOtherIntegers) {
  EXPECT_THAT(on_cpu(from_runner(":choose")).err, HasSubstr("nothing says what number is"));
  EXPECT_THAT(
      on_cpu(from_runner(":choose") + "--set number=1,2 --n 8 --no-vendor").column("status"),
      ElementsAre("pass", "wrong"));
}

TEST_F(Calls, AKernelsOwnLauncherHasTheLastWord) {
  const std::string launcher =
      "(double* A, double* B, double* C, int n) { narrow<<<dim3(n / 4, n / 4), dim3(4, 4)>>>(A, B, "
      "C, ";
  write("k.hip", plain_kernel("narrow", "blockDim.x - 4") + "void launch" + launcher + "n); }\n");
  const Ran ran = on_cpu("--kernel k.hip --n 8 --no-vendor");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "skipped"));
  EXPECT_THAT(ran.column("reason").back(), HasSubstr("see launch"));
  EXPECT_EQ(on_cpu("--kernel k.hip:narrow --n 8").exit_code, 1);
  write("k.hip", plain_kernel("narrow", "1") + "void launch" + launcher + "n); }\n");
  EXPECT_EQ(on_cpu("--kernel k.hip --n 8").exit_code, 1);
}

TEST_F(Calls, BuildFlagsArePartOfTheCase) {
  write("headers/offset.h", "constexpr int kOffset = N - 1 + __FAST_MATH__;\n");
  write("k.hip", "#include <offset.h>\n" + plain_kernel("mine", "kOffset"));
  EXPECT_THAT(on_cpu("--kernel k.hip").err, AllOf(HasSubstr("offset.h"), HasSubstr("with -I")));
  const std::string flags =
      "check --no-access-checks --kernel k.hip -Iheaders --cflags '-ffast-math -std=c++17' ";
  const Record right = on_cpu(flags + "--n 8 -D N=0").record_of("mine");
  const Record wrong = on_cpu(flags + "--n 8 -DN=1").records().back();
  EXPECT_EQ(right["status"], "pass");
  EXPECT_NE(wrong["provenance"]["code_hash"], right["provenance"]["code_hash"]);
  EXPECT_EQ(wrong["provenance"]["cflags"], Json::array({"-ffast-math"}));
  EXPECT_THAT(repeat(wrong, "--format jsonl").column("status"), ElementsAre("wrong"));

  write("configs/c.yaml", R"(n: 8
include: ../headers
cflags: [-ffast-math]
kernel:
  - {file: ../k.hip, define: {N: 0}, name: zero}
  - file: ../k.hip
    define: [N=1]
    call: mine<<<1, dim3(8, 8)>>>(A, B, C, n)
)");
  const Ran ran = on_cpu("--config configs/c.yaml --no-vendor");
  EXPECT_THAT(ran.column("variant"), ElementsAre("zero", "mine"));
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "wrong"));
  EXPECT_THAT(on_cpu("--config configs/c.yaml --no-vendor -D N=0").column("status"),
              AllAre("pass"));
}

TEST_F(Calls, StatedMultiplesHoldForRunAndCheck) {
  write("k.hip", plain_kernel("mine"));
  const std::string call =
      "--kernel k.hip --no-vendor --call 'mine<<<dim3(n / 24, n / 24), dim3(24, 24)>>>(A, B, C, "
      "n)' ";
  EXPECT_EQ(on_cpu("check " + call).exit_code, 1);
  const Ran checked = on_cpu("check " + call + "--multiple 24");
  EXPECT_EQ(checked.exit_code, 0);
  EXPECT_GE(std::ranges::count(checked.column("status"), "pass"), 10);
  EXPECT_THAT(on_cpu(call + "--multiple n=24 --n 24,25").column("status"),
              ElementsAre("pass", "skipped"));
}

TEST_F(Calls, HelpersOfOneNameAreToldApartByTheirNamespaces) {
  write("k.cu",
        "namespace ptx { __device__ int zero() { return tex1D<int>(0, 0); } }\n"
        "namespace plain { __device__ int zero() { return 0; } }\n" +
            plain_kernel("mine", "plain::zero()"));
  EXPECT_THAT(on_cpu("--kernel k.cu --n 8 --no-vendor").column("reason"), ElementsAre("null"));
}

TEST_F(Calls, MistakesAreExplained) {
  write("k.hip", plain_kernel("mine") +
                     "void elsewhere();\nvoid run(double* A, double* B, double* C, int n) {\n"
                     "  elsewhere();\n  mine<<<1, 1>>>(A, B, C, n);\n}\n");
  expect_refusals(
      {{"--kernel k.hip --call 'mine<<<1, 1>>>(A, B, C, sise)'", "--call:1"},
       {"--kernel k.hip --call 'mine<<<1, 1>>>(a, b, c, n)'", "must use the matrices A, B and C"},
       {"--kernel k.hip --call 'mine(A, B, C'", "brackets"},
       {"--kernel k.hip:run", "elsewhere"},
       {"--kernel k.hip -I nowhere", "'nowhere' does not exist"},
       {"--kernel k.hip -D 4=N", "a macro is NAME or NAME=VALUE"},
       {"--kernel k.hip --multiple 4x4", "multiples are 64"},
       {"-D N=4", "-D is for a file of your own"}});
}

TEST_F(Calls, ACFunctionReadsTheLayoutThatIsGiven) {
  write(
      "f.c",
      R"(void by_columns(unsigned N, unsigned M, unsigned K, double* A, unsigned a, double* B, unsigned b, double* C, unsigned c) {
  for (unsigned i = 0; i < N; ++i) for (unsigned j = 0; j < M; ++j) for (unsigned s = 0; s < K; ++s)
    C[j * c + i] += A[s * a + i] * B[j * b + s] + OFFSET;
})");
  const std::string arguments = "--kernel 'f.c:by_*' -D OFFSET=0 --no-vendor ";
  EXPECT_THAT(
      on_cpu(arguments + "--shapes 5x9x7 --pad 1 --threads 1,3 --layout ccc").column("status"),
      AllAre("pass"));
  EXPECT_THAT(on_cpu(arguments + "--n 9").column("reason").at(0), HasSubstr("try --layout ccc"));
}

}  // namespace
}  // namespace gemmlab
