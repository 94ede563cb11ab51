// The preload, between a program and a mock of its vendor's library, and under PyTorch on a GPU.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

const fs::path kLibraries = fs::path(GEMMLAB_BUILD) / "lib";

class Preloading : public CpuTest {
 protected:
  // What the client prints for its usual call.
  static constexpr const char* kTaken = "0 140.5\n";
  static constexpr const char* kPassedOn = "vendor: 1 0 5 3 4 4 4 5\n42 1\n";

  // A copy of the preload, whose backends are the emulated GPU.
  void SetUp() override {
    CpuTest::SetUp();
    if (IsSkipped()) return;
    fs::create_directory(path("gemmlab"));
    fs::copy(kLibraries / "libgemmlab_preload.so", path("."));
    for (const char* module : {"gemmlab/blas_cuda.so", "gemmlab/blas_hip.so"})
      fs::create_symlink(kLibraries / "gemmlab/blas_emulated.so", path(module));
  }

  [[nodiscard]] Ran client(const std::string& variables, const std::string& calls) const {
    return run("LD_PRELOAD=./libgemmlab_preload.so " + variables + " " + calls,
               fs::path(GEMMLAB_BUILD) / "tests/blas/gemmlab_client_host");
  }
};

TEST_F(Preloading, EachFormOfCallCanBeTaken) {
  for (const char* call : {"double", "single", "general", "double_tf32", "amd", "cupy"})
    EXPECT_EQ(client("GEMMLAB_PRELOAD=all", call).out, kTaken) << call;
  EXPECT_EQ(client("GEMMLAB_PRELOAD=all", "batch listed_batch").out, "0 300.5\n0 300.5\n");
  EXPECT_EQ(client("GEMMLAB_PRELOAD=all GEMMLAB_TRACE=calls.yaml", "complex general_complex").out,
            "0 (140,-5)\n0 (140,7)\n");
  EXPECT_THAT(read_file(path("calls.yaml")),
              HasSubstr("dtype: c128, alpha: 2, beta: 0, beta_imag: 1, conjugate: a, count: 1"));
}

TEST_F(Preloading, AStreamWithAPartOfTheCardStillGains) {
  const Ran ran = on_cpu("--no-vendor --n 1 --cflags=-O0 --kernel " +
                         in_project("tests/kernels/shared_card.cu"));
  EXPECT_EQ(ran.record_of("matmul_ozaki")["reported"],
            Json({{"16", "matmul_ozaki"}, {"64", "matmul_ozaki"}, {"132", "matmul_ozaki"}}))
      << ran.out << ran.err;
}

class PreloadingLt : public Preloading {
 protected:
  void SetUp() override {
    Preloading::SetUp();
    if (!fs::exists(program_)) GTEST_SKIP() << "cuBLASLt was not found";
  }
  [[nodiscard]] std::string lt(const std::string& calls,
                               const std::string& variables = "GEMMLAB_PRELOAD=all") const {
    return run("LD_PRELOAD=./libgemmlab_preload.so " + variables + " " + calls, program_).out;
  }

  fs::path program_ = fs::path(GEMMLAB_BUILD) / "tests/blas/gemmlab_lt_client";
};

TEST_F(PreloadingLt, EachEpilogueOrderAndTypeIsTaken) {
  for (const auto& [call, result] : std::map<std::string, std::string>{{"plain", "4 10 -2 -5"},
                                                                       {"apart", "4 10 -2 -5"},
                                                                       {"adds", "6 12 0 -3"},
                                                                       {"bias", "14 12 8 -3"},
                                                                       {"bias_relu", "14 12 8 0"},
                                                                       {"rows", "-1 0 0 0"},
                                                                       {"complex", "-1 0 5 -6"}})
    EXPECT_EQ(lt(call), "0 " + result + "\n") << call;
  EXPECT_THAT(lt("gelu"), testing::StartsWith("0 3.99993 10 -0.0454023 "));
}

TEST_F(PreloadingLt, ADescriptorThatHoldsAnythingElseIsPassedOn) {
  const std::string passed_on = "vendor: lt\n42 1 1 1 1\n";
  for (const char* call :
       {"pedantic", "device", "lower", "limited", "scaled", "tiled", "complex_planar",
        "bias_gradient", "bias_rows", "complex_bias", "adds_apart", "fp8"})
    EXPECT_EQ(lt(call), passed_on) << call;
  EXPECT_EQ(lt("plain", ""), passed_on);
}

TEST_F(PreloadingLt, ItsCallsAreTraced) {
  EXPECT_THAT(lt("bias_relu fp8_scaled", "GEMMLAB_TRACE=calls.yaml"), HasSubstr("vendor: lt"));
  EXPECT_THAT(read_file(path("calls.yaml")),
              AllOf(HasSubstr("dtype: f64, alpha: 1, beta: 0, bias: m, activation: relu"),
                    testing::ContainsRegex("dtype: e4m3, c_dtype: bf16, .*scales: tensor")));
  EXPECT_THAT(on_cpu("--config calls.yaml --variant matmul_auto --repetitions 1").column("status"),
              ElementsAre("pass", "pass"));
}

TEST_F(Preloading, ACallInDoubtGoesToTheVendorUnchanged) {
  for (const char* call : {"pedantic", "device", "single_tf32"})
    EXPECT_EQ(client("GEMMLAB_PRELOAD=all", call).out, kPassedOn) << call;
  EXPECT_EQ(client("GEMMLAB_PRELOAD=all", "faulty").out, "vendor: 1 0 5 3 4 3 4 5\n42 1\n");
  EXPECT_EQ(client("GEMMLAB_PRELOAD=all", "general_named").out,
            std::string("vendor: 1 1 1 70 3\n") + kPassedOn);
  EXPECT_EQ(client("GEMMLAB_PRELOAD=all", "bf16").out,
            std::string("vendor: 14 14 14 68 -1\n") + kPassedOn);
  EXPECT_EQ(client("", "batch listed_batch").out,
            "vendor: 20 12 15 2\n42 1\nvendor: 4 4 5 2\n42 1\n");
  EXPECT_EQ(client("GEMMLAB_PRELOAD=off", "double").out, kPassedOn);
}

TEST_F(Preloading, TheVendorsOwnSwitchesAreHonoured) {
  const auto fate = [&](const std::string& variable, const char* call) {
    return client("GEMMLAB_PRELOAD=all " + variable, call).out;
  };
  EXPECT_EQ(fate("CUBLAS_EMULATE_DOUBLE_PRECISION=1", "double"), kPassedOn);
  EXPECT_EQ(fate("CUBLAS_EMULATE_DOUBLE_PRECISION=1", "single"), kTaken);
  EXPECT_EQ(fate("CUBLAS_EMULATE_DOUBLE_PRECISION=1", "amd"), kTaken);
  EXPECT_EQ(fate("CUBLAS_EMULATE_DOUBLE_PRECISION=0", "double"), kTaken);
  EXPECT_EQ(fate("CUBLAS_EMULATE_SINGLE_PRECISION=1", "single"), kPassedOn);
  EXPECT_EQ(fate("NVIDIA_TF32_OVERRIDE=0", "single_tf32"), kTaken);
  EXPECT_EQ(fate("NVIDIA_TF32_OVERRIDE=1", "single"), kPassedOn);
  EXPECT_EQ(fate("NVIDIA_TF32_OVERRIDE=1", "double"), kTaken);
}

TEST_F(Preloading, ACallInAnExitHandlerIsCounted) {
  const Ran ran = client("GEMMLAB_PRELOAD=all GEMMLAB_VERBOSE=1", "at_exit pedantic");
  EXPECT_EQ(ran.out, std::string(kPassedOn) + kPassedOn);
  EXPECT_THAT(ran.err, HasSubstr("2 calls passed on"));
}

TEST_F(Preloading, ByDefaultItIsSilentAndPassesOnSmallCallsAndAllOfAmds) {
  const Ran quiet = client("", "double");
  EXPECT_EQ(quiet.out, kPassedOn);
  EXPECT_EQ(quiet.err, "");
  EXPECT_EQ(client("GEMMLAB_VERBOSE=1", "double general amd").err,
            "gemmlab: 1 call passed on, as GEMMLAB_PRELOAD=all is needed on this GPU\n"
            "gemmlab: 2 calls passed on, as the product is small\n");
}

TEST_F(Preloading, NoMistakeInItsSettingsEndsTheProgram) {
  fs::remove(path("gemmlab/blas_cuda.so"));
  for (const auto& [variables, cause] : std::map<std::string, std::string>{
           {"GEMMLAB_PRELOAD=all", "the cuda backend does not load"},
           {"GEMMLAB_PRELOAD=sometimes", "must be one of auto, all, off, not 'sometimes'"},
           {"GEMMLAB_WORKSPACE_MIB=4G", "must be a whole number"},
           {"GEMMLAB_TRACE=no/such/folder.yaml", "there will be no trace: cannot write"},
           {"GEMMLAB_TRACE=gemmlab", "is not a plain file"}}) {
    const Ran ran = client(variables, "double");
    EXPECT_EQ(ran.out, kPassedOn) << variables;
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
}

TEST_F(Preloading, ATraceIsAConfigOfTheProgramsCalls) {
  const std::string calls = "double general batch listed_batch single_tf32 device bf16 faulty";
  ASSERT_EQ(client("GEMMLAB_TRACE=calls.yaml", calls).exit_code, 0);
  const std::string trace = read_file(path("calls.yaml"));
  EXPECT_THAT(trace, testing::EndsWith(R"(cases:
  - {shape: 5x3x4, layout: rcc, dtype: f64, alpha: 2, beta: 0.5, batch_count: 2, count: 2}
  - {shape: 5x3x4, layout: rcc, dtype: f64, alpha: 2, beta: 0.5, count: 2}
  - {shape: 5x3x4, layout: rcc, dtype: bf16, alpha: 2, beta: 0.5, count: 1}
  - {shape: 5x3x4, layout: rcc, dtype: f32, precision: tf32, alpha: 2, beta: 0.5, count: 1}
  - {shape: 5x3x4, layout: rcc, dtype: f64, count: 1}
)"));
  const Ran ran = on_cpu("--config calls.yaml --variant matmul_auto --repetitions 1");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass", "pass", "pass", "pass")) << ran.err;
  EXPECT_EQ(on_cpu("tune --config calls.yaml --variant matmul_naive --repetitions 1").exit_code, 0);

  EXPECT_THAT(client("GEMMLAB_TRACE=calls.yaml", "amd").err, HasSubstr("calls.2.yaml"));
  EXPECT_EQ(read_file(path("calls.yaml")), trace);
  EXPECT_THAT(read_file(path("calls.2.yaml")), HasSubstr("count: 1}"));
}

TEST_F(Preloading, AForkedChildHasATraceOfItsOwn) {
  ASSERT_EQ(client("GEMMLAB_TRACE=calls.yaml", "double fork").exit_code, 0);
  EXPECT_THAT(read_file(path("calls.yaml")), AllOf(HasSubstr("f64"), Not(HasSubstr("f32"))));
  EXPECT_THAT(read_file(path("calls.2.yaml")), AllOf(HasSubstr("f32"), Not(HasSubstr("f64"))));
}

TEST_F(Preloading, ACallMayComeBeforeItsOwnStart) {
  const fs::path mock = fs::path(GEMMLAB_BUILD) / "tests/blas/libcublas.mock.so";
  fs::create_symlink(mock, path(mock.filename()));
  const Ran ran = client(
      "'LD_PRELOAD=./libgemmlab_preload.so ./libcublas.mock.so' MOCK_WARMS_UP=1 "
      "GEMMLAB_PRELOAD=off GEMMLAB_TRACE=calls.yaml",
      "");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(read_file(path("calls.yaml")), HasSubstr("shape: 1x1x1"));
}

TEST_F(Preloading, PyTorchGetsRightProductsOnAGpu) {
  if (!has_device("cuda") || !find_program("python3") ||
      run("-c 'import torch; torch.cuda.init()'", "python3").exit_code != 0)
    GTEST_SKIP() << "this needs PyTorch on an NVIDIA GPU";
  const Ran ran = run(
      shell_line({"LD_PRELOAD=" + (kLibraries / "libgemmlab_preload.so").string()}) +
          " GEMMLAB_PRELOAD=all GEMMLAB_VERBOSE=1 " + in_project("tests/blas/with_frameworks.py"),
      "python3");
  EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  EXPECT_THAT(ran.err, AllOf(HasSubstr("calls taken by matmul_"),
                             HasSubstr("1 call passed on, as the stream is being captured"),
                             HasSubstr("1 call passed on, as the program has chosen")));
}

// They exit with 0 even when they fail.
TEST_F(Preloading, TheHostBlasPassesTheReferenceTests) {
  fs::path programs;
  for (const auto& folder : fs::directory_iterator("/usr/lib")) {
    if (fs::exists(folder.path() / "blas/xblat3d")) programs = folder.path() / "blas";
  }
  if (programs.empty()) GTEST_SKIP() << "Debian's libblas-test is not installed";
  for (const std::string type : {"d", "s", "z", "c"}) {
    // Larger sizes than its own, and no other routine.
    std::string input =
        replaced(read_file(programs / (type + "blat3.in")), "0 1 2 3 5 9", "0 1 3 9 31 65");
    for (const char* other :
         {"SYMM ", "TRMM ", "TRSM ", "SYRK ", "SYR2K", "HEMM ", "HERK ", "HER2K"})
      input = replaced(input, other + std::string(" T"), other + std::string(" F"));
    write("input", input);
    const Ran ran =
        run(shell_line({"LD_DEBUG=bindings",
                        "LD_PRELOAD=" + (kLibraries / "libgemmlab_host_blas.so").string(), "-c",
                        (programs / ("xblat3" + type)).string() + " < input"}),
            "sh");
    EXPECT_THAT(ran.err,
                HasSubstr("libgemmlab_host_blas.so [0]: normal symbol `" + type + "gemm_'"));
    EXPECT_THAT(read_file(path(type + "blat3.out")),
                AllOf(HasSubstr("GEMM  PASSED THE TESTS OF ERROR-EXITS"), HasSubstr("31    65"),
                      HasSubstr("GEMM  PASSED THE COMPUTATIONAL TESTS")));

    const Ran of_c =
        run(shell_line({"LD_DEBUG=bindings", "LD_LIBRARY_PATH=" + programs.string(),
                        "LD_PRELOAD=" + (kLibraries / "libgemmlab_host_blas.so").string(), "-c",
                        (programs / ("x" + type + "cblat3")).string() + " < " +
                            (programs / (type + "in3")).string()}),
            "sh");
    EXPECT_THAT(of_c.err,
                HasSubstr("libgemmlab_host_blas.so [0]: normal symbol `cblas_" + type + "gemm'"));
    for (const char* part : {"TESTS OF ERROR-EXITS", "COLUMN-MAJOR COMP", "ROW-MAJOR +COMP"})
      EXPECT_THAT(of_c.out, testing::ContainsRegex(std::string("gemm +PASSED THE ") + part));
  }
}

}  // namespace
}  // namespace gemmlab
