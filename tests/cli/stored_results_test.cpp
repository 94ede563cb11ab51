// The commands that read results: compare, merge and report.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class StoredResults : public RunnerTest {
 protected:
  // Schema 1 as it was released. Every later release must read these.
  static std::vector<Record> released() {
    return Ran{{0, read_file(kProject / "tests/data/schema1.jsonl"), ""}}.records();
  }

  void store(const std::string& name, const std::vector<Record>& records) const {
    std::string text;
    for (const Record& record : records) text += to_text(record) + "\n";
    write(name, text);
  }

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

TEST_F(StoredResults, TheReportWorksInABrowser) {
  if (!find_program("chromium")) GTEST_SKIP() << "chromium is not installed";
  std::vector<Record> records = released();
  const std::string hostile = "</script><script>document.title='pwned'</script>";
  records[0]["variant"] = hostile;
  records[1].update({{"variant", "emulated_one"}, {"emulated", true}, {"gflops", 1e9}});
  records[2].update({{"status", "wrong"}, {"reason", "C[1][2] is <b>off</b>"}});
  store("r.jsonl", records);
  ASSERT_EQ(run("report r.jsonl").exit_code, 0);
  const std::string page = read_file(path("report.html"));
  EXPECT_THAT(page, Not(testing::ContainsRegex("(src|href)=")));
  write("probe.html", page + R"(<script>
    const cell = (column) => table.tBodies[0].rows[0].cells[column].textContent;
    const charts = [...document.querySelectorAll("svg")].map((svg) => svg.textContent).join();
    const seen = [document.title, cell(10), charts.includes("emulated_one"), charts.includes("Roofline") && charts.includes("vendor"),
                  document.querySelectorAll(".heat").length > 0, document.documentElement.scrollWidth <= innerWidth];
    for (const click of [1, 2]) table.tHead.querySelectorAll("button")[6].click();
    seen.push(Number(cell(6)) === Number(Math.max(...rows.map((row) => row[6])).toPrecision(4)));
    document.body.textContent = seen.join("|");</script>)");
  for (const char* width : {"1400", "500"}) {
    const Ran ran =
        run(std::string("--headless --no-sandbox --disable-gpu --disable-background-networking "
                        "--disable-component-update --no-first-run "
                        "--user-data-dir=browser --dump-dom --window-size=") +
                width + ",900 " + shell_line({"file://" + path("probe.html").string()}),
            "chromium");
    EXPECT_THAT(
        ran.out,
        HasSubstr("gemmlab report|C[1][2] is &lt;b&gt;off&lt;/b&gt;|false|true|true|true|true"))
        << width;
  }
}

class Report : public StoredResults {
 protected:
  // It runs at 50 TFLOP/s, on a card that copies 4000 GB/s and peaks at 64 TFLOP/s.
  static Record timed(int m, int n, int k, const Json& more = Json::object()) {
    Record record = released().front();
    record.update({{"m", m},
                   {"n", n},
                   {"k", k},
                   {"gflops", 50000},
                   {"vs_vendor", 1.25},
                   {"accuracy_bits", 48},
                   {"ceilings", {{"copy_gbs", 4000}, {"f64_gflops", 64000}}}});
    record.update(more);
    return record;
  }

  // The first chart whose title starts so, or nothing.
  std::string chart(const std::vector<Record>& records, const std::string& title) {
    store("r.jsonl", records);
    EXPECT_EQ(run("report r.jsonl --overwrite").exit_code, 0);
    const std::string page = read_file(path("report.html"));
    const std::size_t start = page.find("\"#222\"><title>" + html_escaped(title));
    return start == std::string::npos ? "" : page.substr(start, page.find("</svg>", start) - start);
  }
};

TEST_F(Report, OnlyShapesThatDifferInOneSizeShareALine) {
  std::vector records{timed(900, 700, 500)};
  EXPECT_EQ(chart(records, "Speed against m"), "");
  for (const int size : {512, 1024, 2048}) {
    records.push_back(timed(size, size, size));
    records.push_back(timed(8192, 8192, size));
  }
  EXPECT_THAT(chart(records, "Speed against m = n = k"),
              AllOf(HasSubstr("512x512x512"), Not(HasSubstr("8192x")), HasSubstr(">TFLOP/s<"),
                    HasSubstr(">50<")));
  EXPECT_THAT(chart(records, "Speed against k, m = 8192, n = 8192"), HasSubstr("<polyline"));
  EXPECT_THAT(chart(records, "Speed by shape"),
              AllOf(HasSubstr("900x700x500"), Not(HasSubstr("512x"))));
}

TEST_F(Report, RatiosToTheVendorComeWorstFirst) {
  const std::vector records{timed(64, 1, 1, {{"vs_vendor", 2}}),
                            timed(32, 1, 1, {{"vs_vendor", 0.5}}),
                            timed(16, 1, 1, {{"status", "wrong"}})};
  EXPECT_THAT(
      chart(records, "Speed over the vendor's"),
      AllOf(testing::ContainsRegex("32x1x1.*>0.500<.*64x1x1.*>2.00<"), Not(HasSubstr("16x1x1"))));
  EXPECT_THAT(read_file(path("report.html")), HasSubstr("<td>2<td>0.500<td>1.00<td>2.00"));
}

TEST_F(Report, EachKindOfWorkHasItsOwnUnit) {
  const std::vector integers{timed(4096, 4096, 4096, {{"dtype", "i32"}})};
  EXPECT_THAT(chart(integers, "Speed by shape"), AllOf(HasSubstr("TOP/s"), Not(HasSubstr("FLOP"))));
  EXPECT_THAT(chart(integers, "Roofline: 4000 GB/s"), HasSubstr("TOP/s"));
  EXPECT_EQ(chart(integers, "Speed against accuracy"), "");
  // 2 operations for each 8 bytes of B, and hardly any other bytes.
  EXPECT_THAT(chart({timed(1, 100000, 100000, {{"gflops", 750}})}, "Speed where memory"),
              AllOf(HasSubstr(">GB/s<"), HasSubstr(">3000<")));
  const Json transpose{{"problem", "transpose"}, {"gflops", nullptr}, {"gbs", 1234}};
  EXPECT_THAT(chart({timed(23, 23, 1, transpose)}, "Speed where memory"), HasSubstr(">1234<"));
}

TEST_F(Report, SpeedAgainstAccuracyHasEveryTypeAtOneShape) {
  const std::vector records{timed(512, 512, 512),
                            timed(512, 512, 512, {{"dtype", "bf16"}, {"accuracy_bits", 9}}),
                            timed(900, 900, 900)};
  EXPECT_THAT(chart(records, "Speed against accuracy at 512x512x512"),
              AllOf(HasSubstr(">bf16<"), HasSubstr(">f64<"), Not(HasSubstr("900x"))));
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
