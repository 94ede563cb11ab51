// `runner report`: which charts the data get, and the page in a browser.
#include "support/stored_test.hpp"

namespace gemmlab {
namespace {

class Report : public StoredTest {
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

TEST_F(Report, TheReportWorksInABrowser) {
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

}  // namespace
}  // namespace gemmlab
