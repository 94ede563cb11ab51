// Inline assembly on the cpu backend, and the mistakes of asynchronous copies.
#include "compile/tokens.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

constexpr const char* kOneCase = " --inputs uniform --threads 1 --alpha 1 --beta 0 --pad 0 ";

class Instructions : public DeviceTest {
 protected:
  void SetUp() override {
    if (GetParam() == "gpu" && !contains(run("devices --format jsonl").column("arch"), "sm_90"))
      GTEST_SKIP() << "there is no sm_90 device";
  }
};
GEMMLAB_ON_EACH_DEVICE(Instructions);

// The file holds what an H100 gave.
TEST_P(Instructions, EachGivesTheBitsThatHopperDoes) {
  const Ran ran = on_device("--n 1 --dtype f32 --no-vendor --repetitions 1 --kernel " +
                            in_project("tests/kernels/instructions.cu"));
  const Json reported = ran.record_of("instructions").at("reported");
  const Json measured = Json::parse(read_file(kProject / "tests/data/instructions_hopper.json"));
  ASSERT_EQ(reported.size(), measured.size());
  for (const auto& [name, digest] : measured.items()) EXPECT_EQ(reported.at(name), digest) << name;
}

class Assembly : public CpuTest {
 protected:
  // The lines that the errors of this kind name, with those that called them.
  static Strings lines_found(const Record& record, const std::string& kind) {
    Strings lines;
    for (const Json& finding : record.at("findings")) {
      if (finding["kind"] != kind || finding["severity"] != "error") continue;
      for (const Json& thread : finding["threads"]) {
        std::vector<Json> places = thread["callers"];
        places.push_back(thread);
        for (const Json& place : places)
          lines.push_back(trimmed(split(read_file(place["file"].get<std::string>()), '\n')
                                      .at(place["line"].get<int>() - 1)));
      }
    }
    return lines;
  }

  static Strings lines_marked(const std::string& file, const std::string& name) {
    const Strings lines = split(read_file(kProject / file), '\n');
    Strings marked;
    for (std::size_t at = 1; at < lines.size(); ++at) {
      if (contains(lines[at - 1], "// For ") &&
          words_in(replaced(lines[at - 1], "//", "")).contains(name))
        marked.push_back(trimmed(lines[at]));
    }
    return marked;
  }

  void remove_line(const std::string& file, const std::string& line) const {
    const std::string text = read_file(path(file));
    ASSERT_THAT(text, HasSubstr(line));
    write(file, replaced(text, line, ""));
  }
};

TEST_F(Assembly, EachAsynchronousMistakeIsFoundAtItsLines) {
  const std::string file = "tests/kernels/async_faults.cu";
  const Ran ran = on_cpu("check --shapes 64x8x64 --multiple 64x8x64 --layout rcr --kernel " +
                         in_project(file) + kOneCase);
  for (const char* name : {"right_stages", "right_specialised", "right_roles"}) {
    EXPECT_EQ(ran.record_of(name)["status"], "pass") << name;
    EXPECT_EQ(ran.record_of(name).at("findings"), Json::array()) << name;
  }
  const std::map<std::string, Strings> names_by_kind{
      {"race",
       {"no_wait", "no_barrier", "early_refill", "early_release", "early_sums", "early_reuse",
        "wrong_phase", "no_init_barrier"}},
      {"missing_fence", {"no_fence"}},
      {"deadlock", {"few_bytes", "many_bytes", "many_arrivals"}}};
  for (const auto& [kind, names] : names_by_kind) {
    for (const std::string& name : names) {
      ASSERT_FALSE(lines_marked(file, name).empty()) << name;
      EXPECT_THAT(lines_found(ran.record_of(name), kind),
                  testing::IsSupersetOf(lines_marked(file, name)))
          << name;
    }
  }
  EXPECT_THAT(to_text(ran.record_of("many_bytes")["reason"]),
              HasSubstr("16 bytes fewer than were announced"));
  EXPECT_THAT(to_text(ran.record_of("many_arrivals")["reason"]), HasSubstr("1 of its 2 arrivals"));
  EXPECT_THAT(to_text(ran.record_of("blackwell")["reason"]),
              testing::ContainsRegex(
                  "cannot run tcgen05.fence::before_thread_sync at async_faults.cu:[0-9]+"));
}

TEST_F(Assembly, AmdsLoadsRunAndNeedTheirWaits) {
  const Ran ran = on_cpu("check --shapes 16x16x16 --multiple 16 --layout rcr --kernel " +
                         in_project("tests/kernels/amd_loads.hip") + kOneCase);
  ASSERT_THAT(ran.column("status"), ElementsAre("pass", "pass", "pass", "wrong"))
      << ran.out << ran.err;
  EXPECT_THAT(lines_found(ran.record_of("to_lds_with_no_wait"), "race"),
              testing::Contains(HasSubstr("global_load_lds(b + at")));
}

TEST_F(Assembly, ProfileCountsTheBankConflictsOfLdmatrixAndCpAsync) {
  write("k.cu", R"cu(__global__ void kernel(const float* A, float* C) {
  __shared__ __align__(16) float rows[32][PITCH];
  const unsigned own = __cvta_generic_to_shared(rows[threadIdx.x]);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(own), "l"(A));
  __syncthreads();
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=f"(C[threadIdx.x]) : "r"(own));
}
void gemm(int n, const float* A, const float* B, float* C) {
  kernel<<<1, 32>>>(A, C);
  cudaDeviceSynchronize();
  for (int i = 0; i < n * n; ++i) {
    C[i] = 0;
    for (int l = 0; l < n; ++l) C[i] += A[i / n * n + l] * B[l * n + i % n];
  }
})cu");
  const std::string profile = "profile --device cpu --kernel k.cu:gemm --n 8 -D PITCH=";
  EXPECT_THAT(run(profile + "32").out, AllOf(HasSubstr("k.cu:4: 8-way bank conflict"),
                                             HasSubstr("k.cu:6: 8-way bank conflict")));
  EXPECT_THAT(run(profile + "36").out, AllOf(HasSubstr("k.cu:6"), Not(HasSubstr("bank conflict"))));
}

constexpr const char* kHopperCase =
    "check --shapes 136x136x200 --layout rrr,ccr --bias n --activation relu --batch-count 1 "
    "--cflags=-O1 --kernel ";

TEST_F(Assembly, OurHopperKernelsAreClean) {
  const Ran ran = on_cpu(kHopperCase + in_project("tests/kernels/hopper_tiles.cu") + kOneCase +
                         "--dtype f64,bf16 --set parts=1,2");
  int clean = 0;
  for (const Record& record : ran.records())
    clean += record["status"] == "pass" && record.at("findings").empty() ? 1 : 0;
  EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  EXPECT_GE(clean, 8) << ran.out;
}

TEST_F(Assembly, OurFp8KernelIsClean) {
  const Ran ran = on_cpu(
      "check --shapes 132x16x272 --layout rcr --dtype e4m3 --scales block,row --set parts=1,2 "
      "--scale-layout cc --c-dtype bf16 "
      "--cflags=-O1 --kernel " +
      in_project("tests/kernels/hopper_tiles.cu:fp8") + kOneCase);
  EXPECT_THAT(ran.column("status"), AllOf(AllAre("pass"), testing::SizeIs(4)))
      << ran.out << ran.err;
  EXPECT_THAT(ran.column("findings"), AllAre("[]"));
}

TEST_F(Assembly, OurHopperKernelsNeedTheirWaits) {
  fs::copy(kProject / "variants/gemm", path("gemm"), fs::copy_options::recursive);
  fs::copy(kProject / "tests/kernels/hopper_tiles.cu", path("gemm"));
  remove_line("gemm/hopper/fp64/bands.hpp", "wait_until_boxes_are_read();");
  remove_line("gemm/hopper/skeleton.hpp", "wait_for_wgmma<1>();");
  const Ran ran = on_cpu(
      "check --shapes 256x256x640 --multiple 256x256x640 --layout rrr --bias n --activation relu "
      "--batch-count 1 --cflags=-O1 --dtype f64,bf16 --kernel gemm/hopper_tiles.cu" +
      std::string(kOneCase));
  std::map<std::string, Strings> found;
  for (const Record& record : ran.records()) {
    if (record["status"] == "wrong") found[record["variant"]] = lines_found(record, "race");
  }
  EXPECT_THAT(found["fp64"], testing::Contains(HasSubstr("store_box("))) << ran.out;
  EXPECT_THAT(found["half"], testing::Contains(HasSubstr("wgmma::multiply<"))) << ran.out;
}

TEST_F(Assembly, OurInt8RouteIsClean) {
  const Ran ran = on_cpu(
      "check --shapes 40x24x136 --layout rrr --dtype f64 --bias none --activation none "
      "--cflags=-O1 --kernel " +
      in_project("tests/kernels/ozaki_specials.cu:plain") + kOneCase);
  EXPECT_THAT(ran.column("findings"), AllAre("[]")) << ran.out << ran.err;
  EXPECT_THAT(ran.column("status"), AllAre("pass"));
  EXPECT_EQ(ran.record_of("plain")["reported"]["path"], "int8");
}

TEST_P(Instructions, TheInt8RouteKeepsEachPartOfAComplexProductWithinItsOwnBound) {
  const Ran ran = on_device("--no-vendor --n 1 --cflags=-O1 --kernel " +
                            in_project("tests/kernels/ozaki_complex.cu"));
  EXPECT_EQ(ran.record_of("complex_data")["reported"], Json({{"normal", "int8 right"},
                                                             {"sparse", "int8 right"},
                                                             {"small_parts", "int8 right"},
                                                             {"complex_step", "native right"},
                                                             {"purely_real", "int8 right"},
                                                             {"one_bad_column", "mixed right"}}))
      << ran.out << ran.err;
}

}  // namespace
}  // namespace gemmlab
