// Records are not lost, and a run that shows nothing does not succeed.
#include "results/result_file.hpp"
#include "support/kernel_text.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

using KeptRecords = CpuTest;

TEST_F(KeptRecords, AKilledRunLeavesItsFinishedCasesInEachFormat) {
  write("f.c", "#include <signal.h>\n#include <stdint.h>\n#include <unistd.h>\n" +
                   host_function("kills", kHostProduct, "if (N == 6) kill(getppid(), SIGKILL)"));
  for (const std::string file : {"r.csv", "r.json", "r.txt"})
    EXPECT_NE(on_cpu("--kernel f.c --n 4,5,6 --no-vendor --output " + file).exit_code, 0);
  EXPECT_EQ(split(trimmed(read_file(path("r.csv"))), '\n').size(), 1 + 2);
  EXPECT_EQ(Json::parse(read_file(path("r.json"))).size(), 2);
  EXPECT_THAT(read_file(path("r.txt")), AllOf(HasSubstr("4x4x4"), HasSubstr("5x5x5")));
}

TEST_F(KeptRecords, NoCommandReplacesAFileThatARunIsWriting) {
  ASSERT_EQ(on_cpu("--variant host_simd --n 4 --output r.jsonl").exit_code, 0);
  const std::string records = read_file(path("r.jsonl"));
  const ResultFile held(path("r.jsonl"), true);
  const ResultFile page(path("r.html"), true);
  for (const std::string command :
       {"merge r.jsonl --output r.jsonl", "report r.jsonl --output r.html"})
    EXPECT_THAT(run(command + " --overwrite").err, HasSubstr("another run is writing"));
  EXPECT_EQ(read_file(path("r.jsonl")), records);
}

TEST_F(KeptRecords, AFileThatDoesNotCompileCostsTheOthersNothing) {
  write("good.c", "#include <stdint.h>\n" + host_function("good"));
  write("typo.c", "#include <stdint.h>\n" + host_function("typo", "undeclared = 1"));
  for (const std::string command : {"run", "check --no-access-checks"}) {
    const Ran ran = on_cpu(command + " --kernel typo.c --kernel good.c --n 4");
    EXPECT_EQ(ran.exit_code, 2);
    EXPECT_EQ(ran.record_of("good")["status"], "pass");
    EXPECT_EQ(ran.record_of("typo")["status"], "failed");
    EXPECT_THAT(to_text(ran.record_of("typo")["reason"]), HasSubstr("undeclared"));
  }
}

TEST_F(KeptRecords, ARunInWhichOnlyTheVendorRanIsAnError) {
  write("f.c", "#include <stdint.h>\n" + host_function("adds"));
  const Ran ran = on_cpu("--kernel f.c --variant host_simd --n 4 --alpha 2");
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ran.err, HasSubstr("none of the kernels"));
  EXPECT_EQ(on_cpu("--kernel f.c --n 4 --alpha 1,2").exit_code, 0);
}

TEST_F(KeptRecords, ALackOfMemoryIsNamed) {
  std::string records = on_cpu("--variant host_simd --no-vendor --n 4").out;
  while (records.size() < 40'000'000) records += records;
  write("r.jsonl", records);
  for (const std::string command : {"merge r.jsonl --output all.jsonl", "report r.jsonl"}) {
    const Ran ran = run(
        "-c " + shell_line({"ulimit -v 100000; " + shell_line({kRunner}) + " " + command}), "sh");
    EXPECT_EQ(ran.exit_code, 2);
    EXPECT_THAT(ran.err, HasSubstr("out of memory"));
  }
}

TEST_F(KeptRecords, AControlCharacterStaysOutOfAChart) {
  write("r.jsonl", replaced(on_cpu("--variant host_simd --n 4,8").out, "host_simd", "a\\u0001b"));
  ASSERT_EQ(run("report r.jsonl --output r.svg").exit_code, 0);
  EXPECT_THAT(read_file(path("r.svg")), AllOf(HasSubstr("a b"), Not(HasSubstr("\x01"))));
}

}  // namespace
}  // namespace gemmlab
