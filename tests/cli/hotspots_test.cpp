// `runner hotspots`, on real traces and on one small file for each quirk of the formats.
#include "support/machine.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

const std::string kHeader =
    R"("CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source")"
    "\n";

class HotspotsCommand : public RunnerTest {
 protected:
  [[nodiscard]] Json json_of(const std::string& content, const std::string& flags = "") const {
    write("stats_1.csv", content);
    const Ran ran = run("hotspots stats_1.csv --format json " + flags);
    EXPECT_EQ(ran.exit_code, 0) << ran.err;
    return Json::parse(ran.out);
  }

  static Strings lines_of(const Json& result) {
    Strings lines;
    for (const Json& line : result["lines"])
      lines.push_back(line["file"].get<std::string>() + ":" + to_text(line["line"]) + "=" +
                      to_text(line["latency"]));
    return lines;
  }
};

// Semicolons, CRLF, a byte-order mark, and quotes only where a cell needs them.
std::string as_a_spreadsheet_saves(const std::string& csv) {
  std::string saved = "\xEF\xBB\xBF";
  std::string cell;
  bool quoted = false;
  for (const char letter : csv) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (quoted || (letter != ',' && letter != '\n')) {
      cell += letter;
    } else {
      saved += (contains(cell, ";") ? '"' + cell + '"' : cell) + (letter == ',' ? ";" : "\r\n");
      cell.clear();
    }
  }
  return saved;
}

TEST_F(HotspotsCommand, RealTracesGiveTheirKnownTotals) {
  const fs::path folder = fs::path(environment("GEMMLAB_TEST_DATA")) / "thread-trace";
  if (!fs::is_directory(folder))
    GTEST_SKIP() << "GEMMLAB_TEST_DATA does not name a folder with thread-trace/";
  const std::map<std::string, std::array<int, 5>> known{
      {"stats_mi300_shaderdata.csv", {119, 13712, 747376, 705536, 10716}},
      {"stats_mi350_scale.csv", {7, 36, 680, 572, 2788}},
      {"stats_navi4_setpc.csv", {9, 3144, 58789, 55595, 44674}}};
  for (const auto& [name, totals] : known) {
    for (const std::string& content :
         {read_file(folder / name), as_a_spreadsheet_saves(read_file(folder / name))}) {
      const Json result = json_of(content);
      EXPECT_EQ(result["instructions"], totals[0]) << name;
      EXPECT_EQ(result["totals"], Json({{"hitcount", totals[1]},
                                        {"latency", totals[2]},
                                        {"stall", totals[3]},
                                        {"idle", totals[4]}}))
          << name;
    }
  }
  const Strings outer =
      lines_of(json_of(read_file(folder / "stats_mi300_shaderdata.csv"), "--frames outer"));
  EXPECT_THAT(outer, testing::IsSupersetOf(
                         {"/dockerx/shaderdata.cpp:55=384072", "/dockerx/shaderdata.cpp:62=204396",
                          "/dockerx/shaderdata.cpp:61=51200", "/dockerx/shaderdata.cpp:60=44104"}));
}

TEST_F(HotspotsCommand, ColumnsAreFoundByNameInAnyCaseAndOrder) {
  const Json result = json_of(
      "source,LATENCY,Codeobj,Instruction,Hitcount,Stall,Idle\n\"k.hip:3\",10,1,\"v_add_u32 v0, "
      "v1, v2\",2,4,70\n");
  EXPECT_EQ(result["totals"], Json({{"hitcount", 2}, {"latency", 10}, {"stall", 4}, {"idle", 70}}));
  EXPECT_EQ(result["causes"]["vector_alu"], 10)
      << "stall is inside latency, and idle is outside it";
}

TEST_F(HotspotsCommand, LabelRowsNameKernelsAndAreNotPlaces) {
  const std::string long_name(700, 'x');
  const Json result = json_of(kHeader + R"(1,8,"; _Z1f",0,0,0,0,"ns::f<1, 2>(int, a::b:3) "
1,8,"s_nop 0",1,5,5,0,"k.hip:1"
1,64,"; by_hand",0,0,0,0,""
1,64,"s_nop 0",1,7,7,0,""
2,8,"; )" + long_name + "\",0,0,0,0,\"\"\n2,800,\"s_nop 0\",1,1,1,0,\"k.hip:1\"\n");
  EXPECT_EQ(result["traces"][0]["kernel"], "ns::f<1, 2>");
  EXPECT_EQ(result["traces"][1]["kernel"], "by_hand");
  EXPECT_EQ(result["traces"][2]["kernel"], long_name);
  EXPECT_THAT(lines_of(result), ElementsAre(":0=7", "k.hip:1=6"));
}

TEST_F(HotspotsCommand, AnInstructionCountsForTheInnermostLineOutsideTheToolchain) {
  const std::string trace =
      kHeader +
      R"(1,0,"s_nop 0",1,9,9,0,"/opt/rocm/lib/llvm/bin/../../../include/hip/a.h:264 -> ../my:dir/tile.hpp:5 -> k.hip:49"
1,4,"s_nop 0",1,2,2,0,"/opt/rocm/include/hip/a.h:692"
)";
  EXPECT_THAT(lines_of(json_of(trace)),
              ElementsAre("../my:dir/tile.hpp:5=9", "/opt/rocm/include/hip/a.h:692=2"));
  EXPECT_THAT(lines_of(json_of(trace, "--frames outer")),
              ElementsAre("k.hip:49=9", "/opt/rocm/include/hip/a.h:692=2"));
}

TEST_F(HotspotsCommand, QuotesInsideStringsNeedNoEscape) {
  EXPECT_THAT(lines_of(json_of(kHeader + R"(1,0,"s_nop "a", b",1,3,3,0,"my "new", file.hip:4")")),
              ElementsAre(R"(my "new", file.hip:4=3)"));
}

TEST_F(HotspotsCommand, WaitsAreSortedByTheirCounterAndWavesCountedAtTheEnd) {
  const Json result = json_of(kHeader + R"csv(1,0,"s_waitcnt vmcnt(0) lgkmcnt(0)",4,1,1,0,""
1,4,"s_waitcnt lgkmcnt(1)",4,2,2,0,""
1,8,"s_barrier",8,4,4,0,""
1,12,"v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], a[0:7]",4,8,0,0,""
1,20,"v_fma_f64 v[0:1], v[2:3], v[4:5], v[0:1]",4,16,0,0,""
1,28,"s_cbranch_scc1 65454",4,32,0,0,""
1,32,"s_endpgm",4,0,0,0,"")csv");
  EXPECT_EQ(
      to_text(result["causes"]),
      R"({"global_memory_wait":1,"lds_wait":2,"barrier":4,"matrix_unit":8,"vector_alu":16,"other":32})");
  EXPECT_EQ(result["traces"][0]["waves"], 4);
}

TEST_F(HotspotsCommand, SumsKeepAll64BitsAndZeroHitsDivideNothing) {
  EXPECT_EQ(
      to_text(json_of(
          kHeader +
          "1,0,\"s_nop 0\",1,9007199254740993,0,0,\"\"\n1,4,\"s_nop 0\",1,\"4,000\",0,0,\"\"\n")
                  ["totals"]["latency"]),
      "9007199254744993");
  EXPECT_EQ(json_of(kHeader + "1,0,\"s_code_end\",0,0,0,0,\"k.hip:1\"\n")["lines"][0]["share"], 0);
}

TEST_F(HotspotsCommand, BadFilesAreExplained) {
  const std::map<std::string, std::string> causes{
      {kHeader, "no wave ran on the traced compute unit"},
      {"", "the file is empty"},
      {"Name,Calls\nf,1\n", "no column 'Instruction'"},
      {kHeader + "1,0,\"s_nop\",1,many,0,0,\"\"", "stats_1.csv:2: latency must be a count"},
      {kHeader + "1,0,\"s_no", "cut short"},
      {kHeader + "1,0,\"s_nop\",1,2", "cut short"}};
  for (const auto& [content, cause] : causes) {
    write("stats_1.csv", content);
    const Ran ran = run("hotspots stats_1.csv");
    EXPECT_EQ(ran.exit_code, 2);
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
}

TEST_F(HotspotsCommand, AFolderGoesSideBySideWithTheTracedSource) {
  write("t/stats_ui_output_agent_7_dispatch_1.csv",
        kHeader +
            "1,0,\"; a\",0,0,0,0,\"<script>()\"\n1,0,\"s_barrier\",2,8,8,0,\"/gone/k.hip:2\"\n");
  write("t/ui_output_agent_7_dispatch_1/source_0_k.hip", "first\nif (a<b) __syncthreads();\n");
  write("t/stats_ui_output_agent_7_dispatch_2.csv",
        kHeader + "1,0,\"; b\",0,0,0,0,\"second()\"\n1,0,\"s_nop 0\",1,8,8,0,\"\"\n");
  const Ran ran = run("hotspots t --output page.html");
  EXPECT_THAT(ran.out, AllOf(testing::ContainsRegex("barrier +100.0% +0.0%"),
                             HasSubstr("k.hip:2  if (a<b) __syncthreads();")));
  EXPECT_THAT(read_file(path("page.html")),
              AllOf(HasSubstr("first"), HasSubstr("if (a&lt;b)"), Not(HasSubstr("<script>"))));
}

TEST_F(HotspotsCommand, NcuListsAnInlinedInstructionTwiceButItCountsOnce) {
  const std::string columns = R"csv("Function Name","void <unnamed>::k<(int)4>(double*)"
"Line No","Source","Address","Source","# Samples","Instructions Executed","stall_long_sb","stall_math","stall_selected"
)csv";
  const std::string shared_rows =
      R"("","","0x10","   DMMA.16x8x8 R0, R4, R8, R0","6","2","0","5","1"
"","","0x20","   NOP","2","2","0","2","0"
)";
  const std::string csv = "\"File Path\",\"/k.hip\"\n" + columns +
                          "\"9\",\"mma(d);\",\"-\",\"-\",\"8\",\"4\",\"0\",\"7\",\"1\"\n" +
                          shared_rows +
                          R"("","","...","...","-","-","-","-","-"
"12","x += *p;","-","-","5","2","4","0","0"
"","","0x80","   @P0 DADD R0, R0, R2","5","2","4","0","0"
"File Path","/mma.hpp"
)" + columns + R"csv("3","asm("mma" : "+d"(d), "d"(a)", "b");","-","-","8","4","0","7","1"
)csv" + shared_rows;
  const Json result = json_of(csv);
  EXPECT_EQ(result["traces"].size(), 1);
  EXPECT_EQ(result["traces"][0]["kernel"], "k<4>");
  EXPECT_THAT(lines_of(result), ElementsAre("/mma.hpp:3=8", "/k.hip:12=5"));
  EXPECT_EQ(
      to_text(result["causes"]),
      R"({"global_memory_wait":4,"lds_wait":0,"barrier":0,"matrix_unit":8,"vector_alu":0,"other":1})");
  EXPECT_THAT(lines_of(json_of(csv, "--frames outer")), ElementsAre("/k.hip:9=8", "/k.hip:12=5"));
}

}  // namespace
}  // namespace gemmlab
