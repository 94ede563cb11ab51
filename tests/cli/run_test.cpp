// The main command's contract: sweeps, records, formats, devices and exit codes.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

using Running = CpuTest;

const std::string kQuick = "--variant matmul_naive --n 8 --repetitions 2 ";

TEST_F(Running, AVariantRunsOnceForEachCombinationOfItsOwnParameters) {
  const Ran ran = on_cpu(
      "--variant matmul_naive,matmul_fast,matmul_regtile --n 8 --block 4,8 --tile 8,16,32 "
      "--repetitions 1");
  EXPECT_THAT(ran.column("params"), ElementsAre(R"({"block":4})", R"({"block":8})", R"({"tile":8})",
                                                R"({"tile":16})", R"({"tile":32})", "{}"));
}

TEST_F(Running, TheRecordHasTheContractsFields) {
  const Record record =
      on_cpu(
          "--variant matmul_naive --m 5 --n 6 --k 7 --beta 2 --pad 1 --cache cold --repetitions 3")
          .record_of("matmul_naive");
  const Json expected = Json::parse(
      R"({"schema": 1, "problem": "gemm", "dtype": "f64", "m": 5, "n": 6, "k": 7, "params": {"block": 16},
      "settings": {"alpha": 1, "beta": 2, "pad": 1, "inputs": "uniform", "cache": "cold", "layout": "rrr"}, "backend": "cpu", "status": "pass", "reason": null})");
  for (const auto& [field, value] : expected.items()) EXPECT_EQ(record.at(field), value) << field;
  EXPECT_EQ(record["median_ms"], median(record["samples_ms"].get<Samples>()));
  for (const char* field : {"time", "host", "arch", "toolchain", "code_hash"})
    EXPECT_TRUE(record["provenance"][field].is_string()) << field;
}

TEST_F(Running, ItIsAlsoCalledGemmlabAndNamesItsCommit) {
  const fs::path program = fs::path(GEMMLAB_BUILD) / "bin/gemmlab";
  EXPECT_THAT(run("check --help", program).out, HasSubstr("gemmlab check"));
  const std::string version = run("--version", program).out;
  EXPECT_EQ(run("--version").out, version);
  if (!fs::exists(kProject / ".git") || !find_program("git")) return;
  const std::string commit = version.substr(version.find("commit ") + 7, 7);
  EXPECT_EQ(run_program({"git", "-C", kProject, "cat-file", "-t", commit}).out, "commit\n");
}

TEST_F(Running, TheVendorOnTheCpuHasARealSpeed) {
  const Record record = on_cpu("--variant vendor --n 64 --repetitions auto").record_of("vendor");
  if (record["status"] == "skipped") GTEST_SKIP() << record["reason"];
  EXPECT_EQ(record["emulated"], false);
  EXPECT_GE(record["samples_ms"].size(), 10);
  EXPECT_DOUBLE_EQ(record["gflops"].get<double>(),
                   2.0 * 64 * 64 * 64 / record["median_ms"].get<double>() / 1e6);
  EXPECT_EQ(record["vs_vendor"], 1);
}

TEST_F(Running, TheSeedDecidesTheData) {
  const auto error = [&](const char* seed) {
    return on_cpu(kQuick + "--seed " + seed).column("error_rms");
  };
  EXPECT_EQ(error("7"), error("7"));
  EXPECT_NE(error("7"), error("8"));
}

TEST_F(Running, EachFormatGoesToStandardOutputAndToAFile) {
  const Ran ran = run(kQuick + "--device cpu --format json --output out.csv");
  EXPECT_EQ(Json::parse(ran.out).at(0).at("status"), "pass");
  EXPECT_THAT(read_file(path("out.csv")),
              AllOf(testing::StartsWith("schema,variant,"),
                    HasSubstr("\n1,matmul_naive,gemm,f64,8,8,8,block=16,")));
  EXPECT_THAT(run(kQuick + "--device cpu --output out.jsonl").out,
              testing::ContainsRegex("matmul_naive +block=16 +f64 +8x8x8 +pass"));
  EXPECT_EQ(Json::parse(read_file(path("out.jsonl")))["n"], 8);
}

TEST_F(Running, ResultsAreNotOverwrittenUnasked) {
  write("old.jsonl", "precious\n");
  const Ran refused = on_cpu(kQuick + "--output old.jsonl");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.err, HasSubstr("--overwrite"));
  EXPECT_EQ(on_cpu("--variant nonesuch --output old.jsonl --overwrite").exit_code, 2);
  EXPECT_EQ(read_file(path("old.jsonl")), "precious\n");
  const Ran replaced = on_cpu(kQuick + "--output old.jsonl --overwrite");
  EXPECT_EQ(read_file(path("old.jsonl")), replaced.out);
}

TEST_F(Running, BadUsageIsExitTwoWithItsCause) {
  expect_refusals({{"--repetitons 3", "did you mean '--repetitions'?"},
                   {"--variant matmul_niave", "did you mean 'matmul_naive'?"},
                   {"--variant 'x*'", "matches no variant"},
                   {"--set tlie=3", "did you mean 'tile'?"},
                   {"--set tile", "NAME=VALUES"},
                   {"--n 0", "--n: n must be at least 1"},
                   {"--n 4,096", "ambiguous"},
                   {"--n 512 1024", "a list takes commas"},
                   {"--config missing.yaml", "cannot read missing.yaml"},
                   {"--output no/such/folder.csv", "cannot write"},
                   {"--output x.xls", "must end in"},
                   {"--n 1..400 --block 1..400", "over the limit of 100000"},
                   {"--dtype i32 --alpha 0.5", "whole numbers"}});
}

TEST_F(Running, SkipsAreFineUnlessAllSkipOrTheyAreForbidden) {
  const std::string some = "--variant matmul_naive,matmul_mfma --dtype f32 --n 8 ";
  EXPECT_EQ(on_cpu(some).exit_code, 0);
  EXPECT_EQ(on_cpu(some).record_of("matmul_mfma")["reason"], "it has no f32 form");
  EXPECT_EQ(on_cpu(some + "--fail-on-skip").exit_code, 1);
  EXPECT_EQ(on_cpu("--variant matmul_mfma --dtype f32").exit_code, 2);
}

TEST_F(Running, WhatCannotFitOrFinishIsSkippedUpFront) {
  const Strings reasons =
      on_cpu("--variant matmul_naive --n 8,3000,2000000000 --timeout 5 --repetitions 50")
          .column("reason");
  EXPECT_THAT(reasons, ElementsAre("null", HasSubstr("too slow to emulate"),
                                   testing::ContainsRegex("needs [0-9]{20,} bytes")));
}

TEST_F(Running, ADryRunExplainsAndRunsNothing) {
  const Ran ran =
      run("--device cpu --dry-run --dtype f32 --variant matmul_naive,matmul_mfma --output out.csv");
  EXPECT_EQ(ran.exit_code, 0);
  EXPECT_THAT(ran.out,
              AllOf(HasSubstr("would run on cpu"), HasSubstr("would not run: it has no f32 form")));
  EXPECT_FALSE(fs::exists(path("out.csv")));
}

TEST_F(Running, AMissingDeviceListsThoseThatAreThere) {
  for (const char* arguments : {"--device cuda:99", "DEVICE=99", "--device tpu"}) {
    const Ran ran = run(arguments);
    EXPECT_EQ(ran.exit_code, 2) << arguments;
    EXPECT_THAT(ran.err, testing::ContainsRegex("the devices here are .*cpu")) << arguments;
  }
}

TEST_F(Running, ASlurmJobWithoutAGpuIsAnError) {
  if (has_device("gpu")) GTEST_SKIP() << "there is a GPU";
  EXPECT_EQ(run("SLURM_JOB_ID=7 " + kQuick).exit_code, 2);
  EXPECT_EQ(on_cpu("SLURM_JOB_ID=7 " + kQuick).record_of("matmul_naive")["provenance"]["slurm_job"],
            "7");
}

TEST_F(Running, WhatAKernelPrintsStaysOutOfTheResults) {
  write("chatty.hip", R"(__global__ void chatty(const double* a, const double* b, double* c, int) {
    if (threadIdx.x + threadIdx.y == 0) { printf("hello\n"); *c = *a * *b; } })");
  for (const char* mode : {"", " --in-process"}) {
    const Ran ran = on_cpu(std::string("--kernel chatty.hip --n 1") + mode);
    EXPECT_EQ(ran.record_of("chatty")["status"], "pass");
    EXPECT_THAT(ran.err, HasSubstr("hello"));
  }
}

TEST_F(Running, ListDevicesAndDoctorDescribeTheBuild) {
  EXPECT_THAT(run("list --format jsonl").column("name"),
              testing::IsSupersetOf({"matmul_naive", "matmul_mfma", "matmul_mma", "vendor"}));
  EXPECT_THAT(run("devices --format csv").out, HasSubstr("\ncpu,"));
  const Ran doctor = run("doctor");
  EXPECT_EQ(doctor.exit_code, 0) << doctor.out;
  EXPECT_THAT(doctor.out, AllOf(HasSubstr("hip backend"), HasSubstr("v_mfma_f64_16x16x4 is right"),
                                HasSubstr("mma.sync f64 is right"), HasSubstr("addr2line")));
  if (has_backend("cuda")) {
    EXPECT_THAT(doctor.out, AllOf(HasSubstr("nvdisasm"), HasSubstr("cuobjdump"), HasSubstr("ncu")));
  }
}

TEST_F(Running, DoctorWritesAReportWithItsSelfTestsAndKeepsAnOldFile) {
  write("report.txt", "precious");
  EXPECT_EQ(run("doctor --report report.txt").exit_code, 2);
  EXPECT_EQ(read_file(path("report.txt")), "precious");
  const Ran ran = run("doctor --report report.txt --overwrite");
  EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  EXPECT_THAT(read_file(path("report.txt")),
              AllOf(testing::StartsWith("gemmlab "), HasSubstr("toolchain"),
                    HasSubstr("v_mfma_f64_16x16x4 is right"),
                    testing::ContainsRegex("matmul_regtile +f32 +35x19x41 [^\n]* pass"),
                    HasSubstr(R"("variant":"matmul_auto")"),
                    testing::ContainsRegex("a kernel file +passes"),
                    testing::EndsWith("No fault found.\n")));
}

TEST_F(Running, AMissingModuleSaysHowToGetIt) {
  fs::create_directory(path("bin"));
  fs::copy(kRunner, path("bin/runner"));
  const Ran ran = run("--device cuda", path("bin/runner"));
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ran.err, HasSubstr("`make` builds the rest"));
}

TEST_F(Running, ATerminalGetsAProgressBar) {
  if (run("-qec true /dev/null", "script").exit_code != 0) {
    GTEST_SKIP() << "script(1) is not installed, or there is no pseudo-terminal";
  }
  const std::string command = shell_line({kRunner.string()}) + " --device cpu " + kQuick;
  EXPECT_THAT(run("TERM=xterm -qec " + shell_line({command}) + " /dev/null", "script").out,
              HasSubstr("] 1/1  f64 8x8x8"));
  EXPECT_THAT(run("--device cpu " + kQuick).err, Not(HasSubstr("1/1")));
}

}  // namespace
}  // namespace gemmlab
