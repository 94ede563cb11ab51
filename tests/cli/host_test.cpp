// Kernels that run on the host: plain C functions, the shipped ones, and those for Snitch's model.
#include "support/kernel_text.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

using HostKernels = CpuTest;

TEST_F(HostKernels, ACFunctionRunsNativelyWithBetaOneAndItsCycles) {
  const Ran ran =
      run("SLURM_JOB_ID=1 --format jsonl --shapes 7x5x3 --pad 2 --threads 1,3,9 --kernel " +
          in_project("examples/host_kernel.c:gemm_ikj"));
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  std::set<double> checksums;
  for (const Record& record : ran.records()) {
    EXPECT_EQ(record["settings"]["beta"], 1);
    if (record["variant"] != "gemm_ikj") continue;
    EXPECT_EQ(record["emulated"], false);
    EXPECT_EQ(record["errors"], 0);
    EXPECT_GT(record["cycles_core"], 0);
    EXPECT_GE(record["cycles_total"], record["cycles_core"]);
    EXPECT_THAT(record["cycle_counter"].get<std::string>(),
                testing::AnyOf("tsc", "cntvct_el0", "steady_clock_ns"));
    checksums.insert(record["checksum"].get<double>());
  }
  EXPECT_THAT(checksums, ElementsAre(testing::Ne(0)));
}

TEST_F(HostKernels, ThreadsGetRowsRoundRobinThroughThePitches) {
  write("k.c",
        "#include <stdio.h>\n" +
            host_function("shows", "{ " + kHostProduct +
                                       "; if (!(n + m + k)) fprintf(stderr, \"<%u %u %u %u %u "
                                       "%u>\", N, M, K, ldA, ldB, ldC); }"));
  const Ran ran = on_cpu("--kernel k.c --shapes 7x5x4 --threads 3 --repetitions 1");
  EXPECT_EQ(ran.record_of("shows")["status"], "pass");
  EXPECT_THAT(ran.err, AllOf(HasSubstr("<3 5 4 12 5 15>"), HasSubstr("<2 5 4 12 5 15>")));
}

TEST_F(HostKernels, MistakesAndCrashesGetNoSpeedAndNoCycles) {
  write("k.c",
        "int new;\nstatic inline " + host_function("right") +
            host_function("no_pitches", "C[n * M + m] += A[n * K + k] * B[k * M + m]") +
            host_function(
                "overwrites",
                "C[n * ldC + m] = (k ? C[n * ldC + m] : 0) + A[n * ldA + k] * B[k * ldB + m]") +
            host_function("crashes", "*(volatile double*)8 = 0"));
  const Ran ran = on_cpu("--kernel k.c --shapes 6x5x4 --threads 2 --no-vendor");
  EXPECT_EQ(ran.exit_code, 1) << ran.err;
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "wrong", "wrong", "crashed"));
  const Record wrong = ran.record_of("overwrites");
  EXPECT_EQ(wrong["errors"], 6);
  EXPECT_THAT(to_text(wrong["reason"]), HasSubstr("the old C is not added"));
  EXPECT_TRUE(wrong["median_ms"].is_null());
  EXPECT_FALSE(wrong.contains("cycles_core"));
  EXPECT_THAT(run("check --kernel k.c:no_pitches").out,
              AllOf(HasSubstr("FAIL"), HasSubstr("--beta 1")));
  EXPECT_THAT(on_cpu("check --kernel k.c:right").column("status"), AllAre("pass"));
}

// It is wrong in one entry of the first launch after the timed one.
TEST_F(HostKernels, ThreadedKernelsGetFurtherFullChecks) {
  write("k.c",
        "static int launches;\n" +
            host_function(
                "rare",
                "{ " + kHostProduct +
                    "; if (N == 51 && n + m + k == 0 && ++launches == 4) C[7 * ldC + 9] += 1; }"));
  const std::string flags =
      "--kernel k.c --shapes 101x100x2 --threads 2 --repetitions 1 --warmup 0 --no-vendor";
  EXPECT_THAT(to_text(on_cpu(flags).record_of("rare")["reason"]), HasSubstr("as from a race"));
}

TEST_F(HostKernels, CppFilesAndParametersWork) {
  write("k.cpp",
        "namespace mine {\n" + host_function("scaled", kHostProduct + " * GEMMLAB_SCALE") + "}\n");
  EXPECT_THAT(
      on_cpu("--kernel k.cpp:mine::scaled --n 4 --set scale=1,2 --no-vendor").column("status"),
      ElementsAre("pass", "wrong"));
}

TEST_F(HostKernels, BadInputNamesItsCause) {
  write("k.c", host_function("fine") + "void other(int n) {}\n");
  write("broken.c", "\n" + host_function("broken", "nothing"));
  write("types.c", replaced(host_function("types"), "double *A", "long *A"));
  for (const auto& [arguments, message] : std::map<std::string, std::string>{
           {"k.c:fien", "did you mean 'fine'"},
           {"k.c:other", "k.c:4: other(int n) has another signature"},
           {"k.c --beta 0 --no-vendor", "it computes C += A B"},
           {"k.c --problem stack", "fine is for the problem gemm, and this is stack"},
           {"k.cl", "needs a variant file around it"},
           {"broken.c", "broken.c:3"},
           {"types.c", "long *A"}}) {
    const Ran ran = on_cpu("--kernel " + arguments);
    EXPECT_EQ(ran.exit_code, 2) << arguments;
    EXPECT_THAT(ran.err, HasSubstr(message));
  }
}

TEST_F(HostKernels, EachVectorWidthIsRightAcrossBlocksAndThreads) {
  const Ran ran = on_cpu(
      "check --variant host_simd --set vector_bits=128,256,512 --set width=0,40 --threads 1,4 "
      "--shapes 13x64x9,200x100x600,77x400x530 --alpha -2 --beta 0,3 --pad 1 --inputs nan_c "
      "--dtype f64,f32");
  EXPECT_EQ(ran.exit_code, 0) << ran.out;
  for (const Record& record : ran.records()) {
    if (record["params"]["vector_bits"] != 128 && contains(to_text(record["reason"]), "no vectors"))
      continue;
    EXPECT_EQ(record["status"], "pass") << record;
  }
  EXPECT_THAT(ran.out, HasSubstr("\"threads_used\":4"));
}

TEST_F(HostKernels, TheLadderHasThemAfterItsStepsAndLeavesOutWhatItNegates) {
  EXPECT_THAT(
      on_cpu("--dry-run --n 8 --config " + in_project("configs/ladder.yaml")).column("variant"),
      ElementsAre("matmul_naive", "matmul_mid", "matmul_fast", "matmul_regtile", "matmul_mfma",
                  "matmul_mma", "matmul_hopper", "matmul_ozaki", "matmul_auto", "host_baseline",
                  "host_simd", "vendor"));
}

TEST_F(HostKernels, TheirRecordsNameTheProcessorsArchitecture) {
  const Ran ran = on_cpu("--variant host_simd,matmul_naive --n 8 --repetitions 1");
  for (const char* field : {"arch", "device_arch"}) {
    EXPECT_EQ(ran.record_of("host_simd")["provenance"][field], trimmed(run("-m", "uname").out));
    EXPECT_EQ(ran.record_of("matmul_naive")["provenance"][field], "gfx942");
  }
}

TEST_F(HostKernels, OpenBlasUsesTheWidestKernelUnlessTheUserChooses) {
  const auto library = [&](const std::string& choice) {
    return on_cpu("OPENBLAS_CORETYPE=" + choice + " --variant host_simd --n 8 --repetitions 1")
        .record_of("host_simd")["provenance"]["libraries"]
        .value("OpenBLAS", "");
  };
  const std::string processor = read_file("/proc/cpuinfo");
  if (!contains(library(""), "DYNAMIC_ARCH") || !contains(processor, " avx2"))
    GTEST_SKIP() << "this needs AVX2, and an OpenBLAS with several kernels";
  EXPECT_THAT(library(""), testing::ContainsRegex(
                               contains(processor, " avx512vl") ? "SkylakeX" : "Haswell|Zen"));
  EXPECT_THAT(library("Nehalem"), HasSubstr("Nehalem"));
}

TEST_F(HostKernels, SnitchRecordsAreModelledAndHaveNoVendor) {
  const Ran ran = on_cpu("--variant 'snitch_*,vendor' --n 9 --repetitions 2");
  const Record record = ran.record_of("snitch_ssr_frep");
  EXPECT_EQ(record["modelled"], true);
  EXPECT_TRUE(record["vs_vendor"].is_null() && record["gflops"].is_null());
  EXPECT_DOUBLE_EQ(record["fpu_use"].get<double>() * record["cycles_core"].get<double>(),
                   9 * 9 * 9);
  EXPECT_DOUBLE_EQ(record["median_ms"].get<double>() * 1e6, record["cycles_total"].get<double>());
  EXPECT_EQ(record["checksum"], ran.record_of("snitch_baseline")["checksum"]);
  EXPECT_THAT(on_cpu("--variant snitch_ssr --n 74").err, HasSubstr("the scratchpad has 128"));
}

TEST_F(HostKernels, AWrongStrideInAUsersSnitchKernelGivesAWrongC) {
  const std::string source = read_file(kProject / "examples/snitch_kernel.cpp");
  write("right.cpp", source);
  write("wrong.cpp", replaced(source, "{{g.K, b_row}, {g.M, 8}", "{{g.K, 8}, {g.M, b_row}"));
  const Record right = run("--kernel right.cpp --n 32 --format jsonl").record_of("one_sum");
  EXPECT_THAT(right["fpu_use"].get<double>(), AllOf(testing::Gt(0.2), testing::Lt(0.25)));
  EXPECT_THAT(to_text(on_cpu("--kernel wrong.cpp --n 32").record_of("one_sum")["reason"]),
              HasSubstr("B is read transposed"));
}

}  // namespace
}  // namespace gemmlab
