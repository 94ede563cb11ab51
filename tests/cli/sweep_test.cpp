// Sweeps that last: resume, interrupts, shards, merge and tune.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

const std::string kSweep = "--variant matmul_naive,matmul_mid --n 4,5,6 --repetitions 1 ";

class Sweeping : public CpuTest {
 protected:
  [[nodiscard]] Strings lines_in(const std::string& file) const {
    return split(trimmed(read_file(path(file))), '\n');
  }
  [[nodiscard]] Ran shell(const std::string& script) const {
    return run(shell_line({"-c", script, kRunner}), "bash");
  }
};

TEST_F(Sweeping, ResumeRunsOnlyWhatIsMissingAfterATornLine) {
  ASSERT_EQ(on_cpu(kSweep + "--output r.jsonl").exit_code, 0);
  const Strings whole = lines_in("r.jsonl");
  for (const std::size_t kept_of_fourth : {std::size_t{0}, std::size_t{40}, whole[3].size()}) {
    write("r.jsonl",
          joined({whole[0], whole[1], whole[2], whole[3].substr(0, kept_of_fourth)}, "\n"));
    EXPECT_EQ(on_cpu(kSweep + "--output r.jsonl --resume").records().size(), 6);
    const Strings resumed = lines_in("r.jsonl");
    ASSERT_EQ(resumed.size(), 6);
    EXPECT_EQ(resumed[2], whole[2]);
    EXPECT_EQ(resumed[3] == whole[3], kept_of_fourth == whole[3].size());
    EXPECT_EQ(Json::parse(resumed[3])["variant"], "matmul_mid");
  }
}

TEST_F(Sweeping, ACaseIsDoneOnlyForTheSameCodeSettingsAndDevice) {
  const std::string arguments = "--variant matmul_naive --n 4 --output r.jsonl --resume ";
  std::size_t expected = 0;
  for (const char* change : {"", "--block 8", "--beta 1", "--seed 2", "--arch sm_90"}) {
    for (int twice = 0; twice < 2; ++twice) ASSERT_EQ(on_cpu(arguments + change).exit_code, 0);
    EXPECT_EQ(lines_in("r.jsonl").size(), ++expected) << change;
  }
  Record edited = Json::parse(lines_in("r.jsonl")[0]);
  edited["provenance"]["code_hash"] = "older";
  write("r.jsonl", to_text(edited) + "\n");
  ASSERT_EQ(on_cpu(arguments).exit_code, 0);
  EXPECT_EQ(lines_in("r.jsonl").size(), 2);
}

TEST_F(Sweeping, AfterAnEditAndItsRevertThePresentCodeCounts) {
  const std::string arguments =
      "--variant host_baseline --no-vendor --n 4 --output r.jsonl --resume ";
  Record edited = on_cpu(arguments).records().at(0);
  fs::copy(path("r.jsonl"), path("old.jsonl"));
  edited.update({{"status", "wrong"}, {"reason", "the edit"}, {"samples_ms", nullptr}});
  edited["provenance"]["code_hash"] = "edited";
  write("r.jsonl", read_file(path("r.jsonl")) + to_text(edited) + "\n");
  EXPECT_EQ(run("compare old.jsonl r.jsonl").exit_code, 1);
  ASSERT_EQ(on_cpu(arguments).exit_code, 0);
  ASSERT_EQ(run("merge r.jsonl --output merged.jsonl").exit_code, 0);
  for (const std::string file : {"r.jsonl", "merged.jsonl"})
    EXPECT_EQ(run("compare old.jsonl " + file).exit_code, 0) << file;
  ASSERT_EQ(run("report r.jsonl").exit_code, 0);
  EXPECT_THAT(read_file(path("report.html")), Not(HasSubstr("the edit")));
}

TEST_F(Sweeping, ResumeTriesASkipAgainAndATimeoutWithMoreTime) {
  const std::string arguments =
      "--variant matmul_naive --n 64 --output r.jsonl --resume --timeout ";
  for (int twice = 0; twice < 2; ++twice)
    EXPECT_THAT(on_cpu(arguments + "2 --repetitions 100000").column("status"),
                ElementsAre("skipped"));
  ASSERT_EQ(lines_in("r.jsonl").size(), 1);
  Record record = on_cpu(arguments + "100").records().at(0);
  EXPECT_EQ(record["status"], "pass");

  record.update({{"status", "timeout"}, {"timeout_s", 100}, {"samples_ms", nullptr}});
  write("r.jsonl", to_text(record) + "\n");
  EXPECT_THAT(on_cpu(arguments + "100").column("status"), ElementsAre("timeout"));
  EXPECT_THAT(on_cpu(arguments + "200").column("status"), ElementsAre("pass"));
  EXPECT_THAT(run("merge r.jsonl").column("status"), ElementsAre("pass"));
}

TEST_F(Sweeping, ResumeKeepsTheRecordsOfAFileInUtf16OrWithATailOfZeros) {
  ASSERT_EQ(on_cpu(kSweep + "--output r.jsonl").exit_code, 0);
  const std::string first = lines_in("r.jsonl").at(0);
  std::string wide = "\xFF\xFE";
  for (const char letter : first + "\r\n") wide += {letter, '\0'};
  for (const std::string& content : {wide, first + "\n{\"sch" + std::string(300, '\0')}) {
    write("r.jsonl", content);
    ASSERT_EQ(on_cpu(kSweep + "--output r.jsonl --resume").exit_code, 0);
    EXPECT_EQ(lines_in("r.jsonl").at(0), first);
    EXPECT_EQ(run("merge r.jsonl").records().size(), 6);
  }
}

TEST_F(Sweeping, AClosedPipeOrASecondRunCostsNoRecord) {
  EXPECT_EQ(
      shell("\"$0\" --device cpu " + kSweep + "--format jsonl --output r.csv | true").exit_code, 0);
  EXPECT_EQ(lines_in("r.csv").size(), 7);
  const Ran second = shell("flock other.csv \"$0\" --device cpu " + kSweep + "--output other.csv");
  EXPECT_EQ(second.exit_code, 2);
  EXPECT_THAT(second.err, HasSubstr("another run is writing other.csv"));
}

TEST_F(Sweeping, AnInterruptedCompilationLeavesNothingBehind) {
  write("k.hip",
        "__global__ void mine(const double* a, const double* b, double* c, int) { *c = *a * *b; }");
  const Ran ran = shell(
      "set -m; mkdir t; TMPDIR=$PWD/t \"$0\" --device cpu --kernel k.hip --cache-dir cache 2>log & "
      "until grep -q compiling log; do sleep 0.05; done; kill $!; sleep 0.001; kill $!; wait $!; "
      "echo $? $(ls t)");
  EXPECT_EQ(trimmed(ran.out), "143");
}

TEST_F(Sweeping, TheLimitOnCasesHoldsAcrossAConfigsCases) {
  std::string config = "kernel: missing.hip\nvariants: matmul_naive\ncases:\n";
  for (int i = 0; i < 3; ++i) config += "  - {n: 1..50000..1}\n";
  write("c.yaml", config);
  EXPECT_THAT(on_cpu("--config c.yaml").err, HasSubstr("add up to more than the limit"));
}

TEST_F(Sweeping, ResumeLeavesAFileOfSomethingElseAlone) {
  write("r.jsonl", "my notes");
  EXPECT_THAT(on_cpu(kSweep + "--output r.jsonl --resume").err,
              HasSubstr("r.jsonl:1: this is not JSON"));
  EXPECT_EQ(read_file(path("r.jsonl")), "my notes");
}

TEST_F(Sweeping, AFullDiskIsAnErrorThatCanBeResumed) {
  const Ran full =
      shell("ulimit -f 3; \"$0\" --device cpu " + kSweep + "--output r.jsonl >/dev/null");
  EXPECT_EQ(full.exit_code, 2);
  EXPECT_THAT(full.err, HasSubstr("--resume goes on"));
  EXPECT_EQ(on_cpu(kSweep + "--output r.jsonl --resume").exit_code, 0);
  EXPECT_EQ(run("merge r.jsonl").records().size(), 6);
}

TEST_F(Sweeping, ASignalKeepsWhatIsFinishedAndLeavesNoProcess) {
  for (const auto& [signal, status] :
       std::map<std::string, std::string>{{"INT", "130"}, {"TERM", "143"}, {"KILL", "137"}}) {
    const Ran ran = shell(
        "set -m; rm -f r.jsonl; \"$0\" --device cpu --variant matmul_naive --n 4,300 --repetitions "
        "2000 --timeout 9999 -o r.jsonl >/dev/null & "
        "until [ -s r.jsonl ]; do sleep 0.05; done; worker=$(grep -ls \"^PPid:.$!$\" "
        "/proc/[0-9]*/status); kill -" +
        signal +
        " $!; wait $!; echo $?; "
        "for _ in $(seq 100); do grep -qs '^State:.[RSD]' \"${worker:?}\" || exit 0; sleep 0.05; "
        "done; exit 1");
    EXPECT_EQ(ran.exit_code, 0) << signal << " left the worker running" << ran.err;
    EXPECT_EQ(trimmed(ran.out), status);
    EXPECT_EQ(lines_in("r.jsonl").size(), 1);
  }
}

TEST_F(Sweeping, AJobsSignalThatReachesTheWorkerFirstIsNoCrash) {
  write("k.hip", R"(#include <csignal>
    __global__ void mine(const double* a, const double* b, double* c, int) { raise(SIGTERM); *c = *a * *b; })");
  EXPECT_EQ(on_cpu("--kernel k.hip --n 1 --block 1").record_of("mine")["status"], "pass");
}

TEST_F(Sweeping, ShardsAreDealtByShapeAndMergeNamesWhatIsMissingOrDoubled) {
  EXPECT_THAT(on_cpu(kSweep + "--shard 0/2 --output 's{shard}.jsonl'").column("n"),
              ElementsAre("4", "4", "6", "6"));
  const Ran partial = run("merge s0.jsonl s0.jsonl");
  EXPECT_EQ(partial.exit_code, 1);
  EXPECT_THAT(partial.err, AllOf(HasSubstr("missing: matmul_mid block=16 at f64 5x5x5 (shard 1/2)"),
                                 HasSubstr("doubled: matmul_naive block=16 at f64 4x4x4")));
  EXPECT_EQ(partial.records().size(), 4);

  const std::string array =
      "SLURM_ARRAY_TASK_COUNT=2 SLURM_ARRAY_TASK_MIN=10 SLURM_ARRAY_TASK_MAX=15 "
      "SLURM_ARRAY_TASK_STEP=5 SLURM_ARRAY_TASK_ID=15 ";
  EXPECT_THAT(on_cpu(array + kSweep + "--shard slurm --output 's{shard}.jsonl'").column("n"),
              ElementsAre("5", "5"));
  EXPECT_EQ(run("merge s0.jsonl s1.jsonl --output all.json").exit_code, 0);
  EXPECT_EQ(run("merge all.json").out, read_file(path("s0.jsonl")) + read_file(path("s1.jsonl")));
  EXPECT_THAT(
      on_cpu("SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=3 " + kSweep + "--shard slurm").column("n"),
      ElementsAre("6", "6"));
  EXPECT_EQ(on_cpu(kSweep + "--shard 4/5").exit_code, 0);
  EXPECT_THAT(on_cpu(kSweep + "--shard 2/2").err, HasSubstr("counts from 0"));
  EXPECT_THAT(on_cpu(kSweep + "--shard 0/1 --output s0.jsonl --resume").err,
              HasSubstr("holds shard 0/2"));
}

TEST_F(Sweeping, TuneWritesAConfigThatRunsItsWinners) {
  // Less work is faster, and none is wrong in a way that only the full verdict sees.
  write("src/k.hip", R"(__global__ void mine(const double* a, const double* b, double* c, int n) {
    const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || j >= n) return;
    for (volatile int spin = 0; spin < GEMMLAB_WORK; spin = spin + 1) {}
    double sum = 0;
    for (int s = 0; s < n; ++s) sum += a[i * n + s] * b[s * n + j];
    c[i * n + j] = GEMMLAB_WORK == 0 && i + j == 0 ? sum + 1 : sum; })");
  fs::create_directory(path("out"));
  const Ran tuned = on_cpu(
      "tune --kernel src/k.hip --variant matmul_fast --n 20,24 --block 8 --set work=0,500 "
      "--repetitions 3 --output out/best.yaml");
  EXPECT_EQ(tuned.exit_code, 0) << tuned.err;
  EXPECT_THAT(tuned.column("status"), testing::Contains("wrong"));
  const Ran ran = on_cpu("--config out/best.yaml --no-vendor");
  EXPECT_THAT(ran.column("variant"), ElementsAre("matmul_fast", "mine", "matmul_fast", "mine"))
      << ran.err;
  EXPECT_THAT(ran.column("status"), testing::Each("pass"));
  EXPECT_EQ(ran.record_of("mine")["params"], Json({{"block", 8}, {"tile", 8}, {"work", 500}}));
}

}  // namespace
}  // namespace gemmlab
