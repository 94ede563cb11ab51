// Stored results, and the commands `compare` and `merge`.
#include "support/stored_test.hpp"

namespace gemmlab {
namespace {

class StoredResults : public StoredTest {
 protected:
  static Record with_samples(const Samples& samples, int n = 64) {
    Record record = released().front();
    record.update({{"samples_ms", samples}, {"n", n}});
    return record;
  }
};

TEST_F(StoredResults, ReleasedRecordsPassThroughWhole) {
  const Ran ran = run("merge " + in_project("tests/data/schema1.jsonl"));
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_EQ(ran.records(), released());
  store("future.jsonl", {Json{{"schema", 2}}});
  EXPECT_THAT(run("merge future.jsonl").err, HasSubstr("future.jsonl:1: its schema is 2"));
  write("part.jsonl", "\n{\"schema\": 1}\n");
  EXPECT_THAT(run("report part.jsonl").err, HasSubstr("part.jsonl:2: this is not a whole record"));
}

TEST_F(StoredResults, CompareNeedsBothTheThresholdAndTheSamples) {
  const Samples steady{1, 1.01, 0.99, 1, 1};
  store("old.jsonl", {with_samples(steady, 1), with_samples(steady, 2), with_samples(steady, 3),
                      with_samples(steady, 4), with_samples(steady, 5)});
  store("new.jsonl", {with_samples({0.5, 0.5, 0.5}, 1), with_samples({1.03, 1.03, 1.03}, 2),
                      with_samples({0.8, 1.2, 1.9}, 3), with_samples(steady, 6)});
  const Ran ran = run("compare old.jsonl new.jsonl --format jsonl");
  EXPECT_THAT(ran.column("verdict"),
              ElementsAre("faster", "tie", "tie", "new", "missing", "missing"));
  EXPECT_EQ(ran.exit_code, 0);
  EXPECT_EQ(ran.err, "");
  const Ran strict = run("compare old.jsonl new.jsonl --format jsonl --threshold 2");
  EXPECT_EQ(strict.column("verdict").at(1), "slower");
  EXPECT_EQ(strict.exit_code, 1);
  const Ran unset = run("compare old.jsonl new.jsonl --threshold ''");
  EXPECT_EQ(unset.exit_code, 2);
  EXPECT_THAT(unset.err, HasSubstr("--threshold"));
}

TEST_F(StoredResults, CompareFailsACaseThatNoLongerPassesAndWarnsOfAnotherDevice) {
  Record broken = with_samples({1});
  store("old.jsonl", {broken});
  broken.update(
      {{"status", "wrong"}, {"reason", "C[0][0]"}, {"samples_ms", nullptr}, {"device", "Another"}});
  store("new.jsonl", {broken});
  const Ran ran = run("compare old.jsonl new.jsonl");
  EXPECT_EQ(ran.exit_code, 1);
  EXPECT_THAT(ran.out, HasSubstr("no longer passes"));
  EXPECT_THAT(ran.err, HasSubstr("the devices differ"));
}

TEST_F(StoredResults, CompareGatesOnlyOnWhatItIsAskedTo) {
  Record emulated = with_samples({1, 1, 1}, 1);
  emulated["emulated"] = true;
  store("old.jsonl", {emulated, with_samples({1, 1, 1}, 2), with_samples({1}, 3)});
  emulated["samples_ms"] = {9, 9, 9};
  store("emulated.jsonl", {emulated});
  const Ran ran = run("compare old.jsonl emulated.jsonl --format jsonl");
  EXPECT_THAT(ran.column("verdict"), ElementsAre("not comparable", "missing", "missing"));
  EXPECT_EQ(ran.exit_code, 0);
  EXPECT_THAT(ran.err, Not(HasSubstr("devices differ")));
  EXPECT_EQ(run("compare old.jsonl emulated.jsonl --fail-on-missing").exit_code, 1);
  store("slow.jsonl", {with_samples({9, 9, 9}, 2)});
  EXPECT_EQ(run("compare old.jsonl slow.jsonl").exit_code, 1);
  EXPECT_EQ(run("compare old.jsonl slow.jsonl --verdict-only").exit_code, 0);
}

TEST_F(StoredResults, CompareCanAimAtEnergy) {
  const auto using_joules = [](double joules, int n) {
    Record record = with_samples({1, 1, 1}, n);
    record["energy_j"] = joules;
    return record;
  };
  store("old.jsonl", {using_joules(10, 1), using_joules(10, 2), using_joules(10, 3)});
  store("new.jsonl", {using_joules(8, 1), using_joules(10.4, 2), using_joules(11, 3)});
  EXPECT_EQ(run("compare old.jsonl new.jsonl").exit_code, 0);
  const Ran ran = run("compare old.jsonl new.jsonl --aim energy --format jsonl");
  EXPECT_THAT(ran.column("verdict"), ElementsAre("better", "tie", "worse"));
  EXPECT_EQ(ran.exit_code, 1);
  store("paused.jsonl", {with_samples({1}, 1)});
  EXPECT_THAT(run("compare old.jsonl paused.jsonl --aim energy").err,
              HasSubstr("paused.jsonl has no energies"));
}

TEST_F(StoredResults, CompareFailsAKernelWhoseMachineCodeIsWorse) {
  const std::string before = in_project("tests/data/inspection.json");
  const Json kernel = Json::parse(read_file(kProject / "tests/data/inspection.json")).at(0);
  const auto compare_with = [&](const Json& change, const std::string& flags = "") {
    Json changed = kernel;
    changed.update(change);
    store("new.jsonl", {changed});
    return run("compare " + before + " new.jsonl --format jsonl " + flags);
  };
  const int registers = kernel["registers"];
  for (const Json& worse : {Json{{"registers", registers + 1}}, Json{{"spills", 1}},
                            Json{{"scratch_bytes", 4}}, Json{{"occupancy", 0.1}, {"registers", 1}},
                            Json{{"kernel", "renamed<64>"}, {"spills", 1}}}) {
    const Ran ran = compare_with(worse);
    EXPECT_THAT(ran.column("verdict"), ElementsAre("worse")) << worse;
    EXPECT_EQ(ran.exit_code, 1);
  }
  EXPECT_THAT(compare_with({{"spills", 3}}).column("reason"), ElementsAre("spills from 0 to 3"));
  EXPECT_THAT(compare_with({{"registers", 1}}).column("verdict"), ElementsAre("better"));
  EXPECT_EQ(compare_with({{"registers", registers + 1}}, "--threshold 20").exit_code, 0);
  Json added = kernel;
  added.update({{"kernel", "schema"}, {"spills", 9}});
  store("two.jsonl", {added, kernel});
  EXPECT_THAT(run("compare --format jsonl two.jsonl two.jsonl").column("verdict"), AllAre("tie"));
  EXPECT_THAT(run("compare --format jsonl " + before + " two.jsonl").column("verdict"),
              ElementsAre("worse", "tie"));
  EXPECT_THAT(compare_with({{"arch", "gfx90a"}}).err, HasSubstr("no case in common"));
  EXPECT_THAT(compare_with({{"spills", nullptr}}).err,
              HasSubstr("new.jsonl:1: this is not a whole"));
  EXPECT_THAT(run("compare " + before + " " + in_project("tests/data/schema1.jsonl")).err,
              HasSubstr("this is the record of a run"));
}

TEST_F(StoredResults, DeeplyNestedJsonIsRefused) {
  const std::string deep = "{\"x\":" + std::string(200'000, '[') + std::string(200'000, ']') + "}";
  write("lines.jsonl", deep + "\n");
  write("array.json", "[" + to_text(released().front()) + "," + deep + "]");
  EXPECT_THAT(run("merge lines.jsonl").err,
              HasSubstr("lines.jsonl:1: its JSON is nested more than 64 levels"));
  EXPECT_THAT(run("report array.json").err, HasSubstr("array.json: record 2: its JSON is nested"));
}

TEST_F(StoredResults, GoogleBenchmarksToolReadsGbench) {
  const fs::path tool = "/usr/share/benchmark/compare.py";
  if (!has_backend("cpu") || !fs::exists(tool))
    GTEST_SKIP() << "this needs the cpu backend and libbenchmark-tools";
  write("a.json", run("--device cpu --variant matmul_naive,matmul_mfma --dtype f32 --n 8 "
                      "--repetitions 9 --format gbench")
                      .out);
  const Ran ran = run(tool.string() + " --no-color benchmarks a.json a.json", "/usr/bin/python3");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.out,
              testing::ContainsRegex("matmul_naive/block=16/f32/8x8x8/emulated +\\+0.0000"));
}

TEST_F(StoredResults, RecordsOfEachProblemOpenWhole) {
  const std::string file = in_project("tests/data/schema1_problems.jsonl");
  ASSERT_EQ(run("merge " + file + " --output all.jsonl").exit_code, 0);
  EXPECT_EQ(read_file(path("all.jsonl")),
            read_file(kProject / "tests/data/schema1_problems.jsonl"));
  EXPECT_THAT(run("compare all.jsonl --format jsonl " + file).column("case"),
              ElementsAre("packed_naive block=16 at packed i32 8x8x8 bits=4 signed=true",
                          "stack_naive at stack f64 23x23x23 batch=2 nc=3 stack_size=40",
                          "transpose_naive at transpose f64 5x5x1 offset=2 stack_size=9",
                          "snitch_ssr scratchpad_kib=128 at f64 8x8x8 beta=1",
                          "host_simd vector_bits=0 width=0 at f64 8x8x8 threads=2"));
}

}  // namespace
}  // namespace gemmlab
