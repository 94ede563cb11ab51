// `runner report`: which charts the data get, and the page in a browser.
#include <random>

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

  // The page as it is after the script.
  [[nodiscard]] std::string in_browser(const std::string& script, int width) const {
    write("probe.html", read_file(path("report.html")) + "<script>" + script + "</script>");
    const std::string page =
        run("--headless --no-sandbox --disable-gpu --disable-background-networking "
            "--disable-component-update --no-first-run --user-data-dir=browser --dump-dom "
            "--window-size=" +
                std::to_string(width) + ",900 " +
                shell_line({"file://" + path("probe.html").string()}),
            "chromium")
            .out;
    return page.substr(std::min(page.find("<body>"), page.size()), 5000);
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

TEST_F(Report, ItOpensWithTheSetupWhatWasWrongAndWhatWon) {
  const auto of = [](const char* variant, int n, double gflops, Json more = Json::object()) {
    more.update({{"variant", variant}, {"gflops", gflops}, {"vs_vendor", gflops / 1000}});
    return timed(n, n, n, more);
  };
  store("r.jsonl",
        {of("good", 512, 1000, {{"gflop_per_joule", 50}, {"efficiency_vs_vendor", 1.5}}),
         of("good", 1024, 4000), of("slow", 512, 500), of("slow", 1024, 500), of("slow", 8, 5),
         of("sloppy", 512, 9000),
         of("sloppy", 1024, 9000, {{"status", "wrong"}, {"reason", "C[0][0] is <off>"}})});
  ASSERT_EQ(run("report r.jsonl --title 'A <b> & c'").exit_code, 0);
  const std::string page = read_file(path("report.html"));
  const Record first = released().front();
  const std::string top = page.substr(0, page.find("</nav>"));
  for (const std::string& text :
       Strings{"<h1>A &lt;b&gt; &amp; c</h1>", first["device"], first["provenance"]["driver"],
               "6 passed, 1 failed and 0 did not run.",
               "<b>sloppy</b> was wrong in 1 of its 2 cases", "C[0][0] is &lt;off&gt;",
               "<b>good</b> was fastest in all its 2 cases, with up to 4.00 TFLOP/s",
               "2.00 times the vendor's speed on average and 1.00 at worst.",
               "50.0 GFLOP/J, 1.50 times", "<a href=\"#part-2\">gemm in f64</a>"})
    EXPECT_THAT(top, HasSubstr(text));
}

TEST_F(Report, BatchesComplexTypesAndEnergyHaveTheirOwnCharts) {
  const auto batch = [](int side, int count, double gbs) {
    Record record = timed(side, side, side, {{"gbs", gbs}, {"gflop_per_joule", 77}});
    record["settings"].update({{"batch_count", count}, {"bias", "n"}});
    return record;
  };
  const std::vector lines{batch(512, 10, 1000), batch(512, 20, 1000), batch(512, 40, 1000)};
  EXPECT_THAT(chart(lines, "Speed against batch_count, m = 512, n = 512, k = 512, bias=n"),
              HasSubstr(">TFLOP/s<"));
  EXPECT_THAT(chart(lines, "Work for a joule against batch_count"), HasSubstr("77.0 GFLOP/J"));
  EXPECT_THAT(chart({batch(8, 1000, 40000)}, "Speed where memory"),
              AllOf(HasSubstr(">1000 × 8x8x8<"), HasSubstr("All have bias=n.")));
  EXPECT_NE(chart({timed(512, 512, 512, {{"dtype", "c128"}})}, "Roofline: 4000 GB/s and 64.0"), "");
}

TEST_F(Report, ADeviceWithNoRoomForChartsGetsNoHeading) {
  std::vector<Record> records;
  records.reserve(17);
  for (int card = 0; card < 17; ++card)
    records.push_back(timed(512, 512, 512, {{"device", "Card " + std::to_string(card)}}));
  store("r.jsonl", records);
  ASSERT_EQ(run("report r.jsonl").exit_code, 0);
  EXPECT_THAT(read_file(path("report.html")),
              AllOf(HasSubstr("<h3 id=\"part-32\">"), Not(HasSubstr("id=\"part-33\"")),
                    HasSubstr("Further devices and types are only in the table")));
}

TEST_F(Report, InACrowdNoLabelsOverprintAndNoSeriesShareAColour) {
  if (!find_program("chromium")) GTEST_SKIP() << "chromium is not installed";
  std::mt19937 random(1);
  const Strings types{"f64", "f16", "bf16", "e4m3", "e5m2fnuz", "c64"};
  std::vector<Record> records;
  const auto add = [&](int m, int n, int k, int kernel, const std::string& type) -> Record& {
    return records.emplace_back(
        timed(m, n, k,
              {{"variant", std::string(kernel * 3, "aWm_"[kernel % 4]) + std::to_string(kernel)},
               {"dtype", type},
               {"gflops", 1 + random() % 900'000},
               {"gflop_per_joule", 1 + random() % 900},
               {"vs_vendor", 0.01 * (1 + random() % 900)},
               {"accuracy_bits", type == "f64" ? 50 : 8}}));
  };
  for (int kernel = 0; kernel < 24; ++kernel) {
    for (const int size : {1, 1 << 12, 1 << 27}) add(size, 64, 64, kernel, "f64");
    for (const std::string& type : types) add(4096, 4096, 4096, kernel, type);
  }
  const auto side = [&] { return static_cast<int>(1 + random() % 99'999); };
  for (int shape = 0; shape < 185; ++shape)
    add(side(), side(), side(), shape % 24, "e4m3")["settings"].update(
        {{"scales", "block"},
         {"scale_layout", shape % 2 == 0 ? "deepgemm" : "cublas"},
         {"activation", "gelu_tanh"},
         {"batch_count", side()}});
  store("r.jsonl", records);
  ASSERT_EQ(run("report r.jsonl").exit_code, 0);
  EXPECT_THAT(in_browser(R"(
    document.querySelectorAll("details").forEach((one) => one.open = true);
    const faults = [], charts = document.querySelectorAll("svg");
    for (const svg of charts) {
      const frame = svg.getBoundingClientRect(), slack = frame.width / 300;
      const boxes = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
      boxes.forEach(([text, a], at) => {
        if (a.left < frame.left - slack || a.right > frame.right + slack || a.bottom > frame.bottom + slack) faults.push(text);
        for (const [other, b] of boxes.slice(at + 1))
          if (a.left < b.right && b.left < a.right && a.top + slack < b.bottom && b.top + slack < a.bottom) faults.push(text + " on " + other);
      });
      const colours = [...svg.querySelectorAll("g[stroke]")].map((series) => getComputedStyle(series).stroke);
      if (new Set(colours).size < colours.length) faults.push(colours);
    }
    document.body.textContent = `${charts.length > 20} ${document.documentElement.scrollWidth <= innerWidth} [${faults}]`;)",
                         500),
              HasSubstr("true true []"));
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
  EXPECT_THAT(page, Not(testing::ContainsRegex("src=|href=\"[^#]")));
  const std::string script = R"(
    const cell = (column) => table.tBodies[0].rows[0].cells[column].textContent;
    const charts = [...document.querySelectorAll("svg")].map((svg) => svg.textContent).join();
    const seen = [document.title.slice(0, 14), cell(used.length - 1), charts.includes("emulated_one"), charts.includes("Roofline") && charts.includes("vendor"),
                  document.querySelectorAll(".heat").length > 0, document.documentElement.scrollWidth <= innerWidth];
    for (const click of [1, 2]) table.tHead.querySelectorAll("button")[used.indexOf(6)].click();
    seen.push(Number(cell(used.indexOf(6))) === Number(Math.max(...rows.map((row) => row[6])).toPrecision(4)));
    document.body.textContent = seen.join("|");)";
  for (const int width : {1400, 500}) {
    EXPECT_THAT(
        in_browser(script, width),
        HasSubstr("gemmlab report|C[1][2] is &lt;b&gt;off&lt;/b&gt;|false|true|true|true|true"))
        << width;
  }
}

}  // namespace
}  // namespace gemmlab
