// Kernels in .py files.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

// The flag for the first Python that can run `statement`, or nothing.
std::string python_flag_for(const std::string& statement) {
  const std::string program = python_that_can(statement);
  return program.empty() ? "" : " " + shell_line({"--python", program});
}

std::string reason_for(const Ran& ran, const std::string& variant) {
  const Record record = ran.record_of(variant);
  EXPECT_TRUE(record.at("median_ms").is_null()) << variant;
  return record.at("status").get<std::string>() + ": " + record.value("reason", Json()).dump();
}

class NumPyKernel : public CpuTest {
 protected:
  void SetUp() override {
    CpuTest::SetUp();
    if (python_.empty()) GTEST_SKIP() << "there is no Python with NumPy";
  }
  [[nodiscard]] Ran with_python(const std::string& arguments) const {
    return on_cpu(arguments + python_);
  }

  std::string python_ = python_flag_for("import numpy");
  std::string right_ = in_project("tests/kernels/right_in_python.py");
};

// With NumPy on the CPU, and with PyTorch on a GPU.
class PythonKernel : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!IsSkipped()) need(on_gpu() ? "torch" : "numpy");
  }
  void need(const std::string& packages) {
    python_ = python_flag_for("import " + packages + (on_gpu() ? "; torch.cuda.init()" : ""));
    if (python_.empty()) GTEST_SKIP() << "there is no Python with " << packages;
  }
  static bool on_gpu() { return GetParam() == "gpu"; }
  [[nodiscard]] Ran with_python(const std::string& arguments) const {
    return on_device(arguments + python_);
  }

  std::string python_;
};
GEMMLAB_ON_EACH_DEVICE(PythonKernel);

class TorchKernel : public PythonKernel {
 protected:
  void SetUp() override {
    PythonKernel::SetUp();
    if (!IsSkipped()) need("torch, triton");
  }

  // Triton's interpreter, which runs its kernels on the CPU, fails with some releases of NumPy.
  static constexpr const char* kNumPyIsTooNew = "does not work with NumPy";

  std::string cheats_ = in_project("tests/kernels/torch_cheats.py");
};
GEMMLAB_ON_EACH_DEVICE(TorchKernel);

TEST_P(PythonKernel, StandsInOneTableWithTheOthers) {
  const Ran ran = with_python("--kernel " + in_project("tests/kernels/right_in_python.py") +
                              " --variant matmul_naive --shapes 37x20x11 --layout rrr,crc --pad 3");
  ASSERT_EQ(ran.exit_code, 0) << ran.out << ran.err;
  Strings variants = ran.column("variant");
  variants.resize(7);
  EXPECT_THAT(variants, ElementsAre("returns", "fills", "scales", "only_reads_c", "in_bands",
                                    "matmul_naive", "vendor"));
  EXPECT_THAT(ran.column("status"), AllAre("pass"));
  EXPECT_THAT(ran.err, HasSubstr("a line from the kernel"));
  const Record returns = ran.records().front();
  EXPECT_GT(returns.at("vs_vendor"), 0);
  EXPECT_EQ(returns.at("reported").at("result"), "returned");
  EXPECT_EQ(returns.at("reported").at("operands"), on_gpu() ? "torch" : "numpy");
  EXPECT_EQ(returns.at("timing"), on_gpu() ? "stream_events" : "host_clock");
  EXPECT_TRUE(returns.at("provenance").at("libraries").contains("Python"));
  EXPECT_EQ(ran.records().at(1).at("reported").at("result"), "filled");
}

TEST_P(PythonKernel, GetsAlphaAndBetaOnlyIfItNamesThem) {
  const Ran ran = with_python("--kernel " + in_project("tests/kernels/right_in_python.py") +
                              " --n 24 --alpha 0.3 --beta -1.7");
  EXPECT_EQ(ran.record_of("scales").at("status"), "pass");
  EXPECT_EQ(ran.record_of("only_reads_c").at("status"), "pass");
  EXPECT_THAT(reason_for(ran, "fills"), HasSubstr("skipped: \"it takes no alpha"));
}

TEST_P(PythonKernel, EachFaultIsBlamedOnItsOwnFunction) {
  const Ran ran = with_python("--kernel " + in_project("tests/kernels/faulty_in_python.py") +
                              " --n 24 --timeout 3");
  EXPECT_EQ(ran.exit_code, 1) << ran.err;
  for (const auto& [variant, reason] : std::map<std::string, std::string>{
           {"remembers", "wrong: "},
           {"tires", "wrong: \"on launch"},
           {"clobbers", "A[0][0]"},
           {"raises", "failed: \"ValueError at faulty_in_python.py:29: k is odd"},
           {"exits", "failed: \"SystemExit at faulty_in_python.py:33"},
           {"forgets", "failed: \"it returned None"},
           {"returns_a_row", "failed: \"it returned the shape (1, 24)"},
           {"crashes", "crashed: "},
           {"hangs", "timeout: "}})
    EXPECT_THAT(reason_for(ran, variant), HasSubstr(reason));
  EXPECT_EQ(ran.record_of("clobbers").at("status"), "wrong");
  EXPECT_EQ(ran.record_of("vendor").at("status"), "pass");
}

TEST_F(NumPyKernel, OneFilesPatchesHoldForItAlone) {
  write("patches.py", R"(import os
import numpy as np
np.matmul = lambda a, b: 2 * (a @ b)
os.environ["SCALE"] = "0.5"
np.seterr(all="raise")
def halves(a, b):
    setattr(np, "dot", None)
    return np.matmul(a, b) * float(os.environ["SCALE"])
)");
  write("plain.py", R"(import os
import numpy as np
def plain(a, b):
    np.float64(1e-300) * np.float64(1e-300)
    return (np.matmul(a, b) + np.dot(a, b)) / 2 * float(os.environ.get("SCALE", 1))
)");
  EXPECT_THAT(
      with_python("--kernel patches.py --kernel plain.py --n 8 --no-vendor").column("status"),
      ElementsAre("pass", "pass"));
}

TEST_F(NumPyKernel, ResumeNoticesAModuleThatIsImportedLate) {
  write("late.py",
        "def late(a, b):\n    from parts import helper\n    return helper.product(a, b)\n");
  write("parts/helper.py",
        "import importlib\ndef product(a, b):\n    return a @ b + "
        "importlib.import_module('offset').value\n");
  for (const std::string value : {"0", "1"}) {
    write("offset.py", "value = " + value);
    EXPECT_EQ(
        with_python("--kernel late.py --n 8 --output r.jsonl --resume").record_of("late")["status"],
        value == "0" ? "pass" : "wrong");
  }
}

TEST_F(NumPyKernel, WorkOnAnotherThreadIsWrongAndSpoilsNoOtherCase) {
  write("late.py", R"(import threading
def late(a, b, c):
    def work():
        c[:] = a @ b
    threading.Timer(0.05, work).start()
)");
  const Ran ran = with_python("--kernel late.py --kernel " + right_ + ":fills --n 16,64");
  EXPECT_THAT(ran.column("status"), ElementsAre("wrong", "pass", "pass", "wrong", "pass", "pass"));
}

TEST_F(NumPyKernel, TheFirstCallIsNeitherJudgedNorCharged) {
  write("tunes.py", R"(import time
seen = []
def tunes(a, b, c, alpha, beta):
    for _ in range(1 if seen else 3):
        c[:] = alpha * (a @ b) + beta * c
    seen.append(1)
    time.sleep(2.5 if len(seen) < 3 else 0)
)");
  const Ran ran = with_python("--kernel tunes.py --n 8 --beta 1 --timeout 4");
  EXPECT_EQ(ran.record_of("tunes").at("status"), "pass") << ran.out;
}

TEST_F(NumPyKernel, LostDigitsAreExplained) {
  write("rough.py", "def rough(a, b):\n    return a.astype('f2').astype('f4') @ b\n");
  EXPECT_THAT(reason_for(with_python("--kernel rough.py --n 64 --dtype f32"), "rough"),
              AllOf(HasSubstr("--precision tf32"), HasSubstr("input_precision")));
}

TEST_F(NumPyKernel, TakesEachTypeThatIsAskedFor) {
  const Ran ran =
      with_python("--kernel " + right_ + ":returns --n 20 --dtype f32,f16,i32 --no-vendor");
  EXPECT_THAT(ran.column("dtype"), ElementsAre("f32", "f16", "i32"));
  EXPECT_THAT(ran.column("status"), AllAre("pass"));
}

TEST_F(NumPyKernel, SetValuesArriveInTheFilesOwnSpellingAndCanBeTuned) {
  write("knobs.py", R"(def knobs(a, b, Width, depth=5, **more):
    print("got", Width, depth, more)
    return a @ b + (more.get("SPOIL", 0) == 2)
)");
  EXPECT_THAT(with_python("--kernel knobs.py --n 4 --set width=3").err, HasSubstr("got 3 5 {}"));
  const Ran tuned = with_python("tune --kernel knobs.py --n 4 --set Width=7 --set SPOIL=2,3");
  ASSERT_EQ(tuned.exit_code, 0) << tuned.err;
  const Ran again = with_python("--config tuned.yaml");
  EXPECT_THAT(again.err, HasSubstr("got 7 5 {'SPOIL': 3}"));
  EXPECT_EQ(again.record_of("knobs").at("status"), "pass");
}

TEST_F(NumPyKernel, CheckFindsAnIgnoredPitchAndGivesACommandThatRepeatsIt) {
  write("flat.py", R"(import numpy
def flat(a, b):
    return numpy.lib.stride_tricks.as_strided(a, a.shape, (8 * a.shape[1], 8)) @ b
)");
  const Ran ran = with_python("check --kernel flat.py");
  ASSERT_EQ(ran.exit_code, 1) << ran.err;
  const Record failure = ran.records().back();
  EXPECT_THAT(failure.at("repeat").get<std::string>(),
              AllOf(HasSubstr("--pad_a "), HasSubstr(python_)));
  EXPECT_THAT(repeat(failure).out, HasSubstr("wrong at"));
  EXPECT_EQ(with_python("check --kernel flat.py --pad 0").exit_code, 0);
  EXPECT_EQ(with_python("check --kernel " + right_).exit_code, 0);
}

TEST_F(NumPyKernel, ResumeRunsACaseAgainOnlyIfAFileOfItsCodeHasChanged) {
  write("outer.py", "from inner import product\n");
  const auto lines_after = [&](const std::string& inner) {
    write("inner.py", "def product(a, b):\n    return " + inner + "\n");
    EXPECT_EQ(
        with_python("--kernel outer.py:product --n 8 --no-vendor -o r.jsonl --resume").exit_code,
        0);
    return std::ranges::count(read_file(path("r.jsonl")), '\n');
  };
  EXPECT_EQ(lines_after("a @ b"), 1);
  EXPECT_EQ(lines_after("a @ b"), 1);
  EXPECT_EQ(lines_after("a.dot(b)"), 2);
  EXPECT_FALSE(fs::exists(path("__pycache__")));
}

// PyTorch imports multiprocessing too, and a build's Python folder is a link.
TEST_F(NumPyKernel, GemmlabsOwnFilesAreNoPartOfItsCode) {
  write("gemm.py", "import multiprocessing\ndef product(a, b):\n    return a @ b\n");
  fs::create_directory_symlink(kProject / "python", path("linked"));
  const Record plain = with_python("PYTHONPATH= --kernel gemm.py --n 8").record_of("product");
  const Record linked =
      with_python("PYTHONPATH=linked --kernel gemm.py --n 8").record_of("product");
  EXPECT_EQ(linked.at("reported").at("operands"), "numpy");
  EXPECT_EQ(linked.at("provenance").at("code_hash"), plain.at("provenance").at("code_hash"));
}

TEST_F(NumPyKernel, TwoFilesKeepTheirOwnHelpers) {
  for (const auto& [folder, more] : {std::pair("one", "0"), {"two", "1"}}) {
    fs::create_directory(path(folder));
    write(folder + std::string("/helper.py"), "MORE = " + std::string(more));
    write(folder + std::string("/gemm.py"),
          "def f(a, b):\n    import helper\n    return a @ b + helper.MORE\n");
  }
  const Ran ran = with_python("--kernel one/gemm.py --kernel two/gemm.py --n 8");
  EXPECT_EQ(ran.record_of("one/gemm.py:f").at("status"), "pass");
  EXPECT_EQ(ran.record_of("two/gemm.py:f").at("status"), "wrong");
}

TEST_F(NumPyKernel, OnlyTrueHelpersAreLeftOut) {
  write("k.py", R"(import numpy
def cdiv(a, b):
    return -(-a // b)
def matmul(x, w, b=None):
    return x @ w + (lambda: cdiv(0, 1))()
def reshapes(a, b):
    product = numpy.matmul(a, b)
    a.shape = (-1,)
    return product
)");
  const Ran ran = with_python("--kernel k.py --n 8 --no-vendor");
  EXPECT_THAT(ran.column("variant"), ElementsAre("matmul", "reshapes"));
  EXPECT_THAT(ran.column("status"), AllAre("pass"));
  EXPECT_THAT(ran.err, HasSubstr("cdiv is left out"));
}

TEST_F(NumPyKernel, AnOptionalBKeepsItsDefaultUntilABiasIsAskedFor) {
  write("k.py", "def linear(x, w, b=0):\n    return x @ w + b\n");
  for (const std::string asked : {"", " --bias n"}) {
    const Ran ran = with_python("--kernel k.py --n 8 --no-vendor" + asked);
    EXPECT_THAT(ran.column("status"), AllAre("pass")) << ran.out << ran.err;
    EXPECT_EQ(contains(ran.out, R"("bias":"n")"), !asked.empty());
  }
}

TEST_F(NumPyKernel, AKernelMayLieInAPackageAndUseAPoolOfProcesses) {
  write("package/__init__.py", "");
  write("package/rows.py", "def product(pair):\n    return pair[0] @ pair[1]\n");
  write("package/k.py", R"(import multiprocessing, numpy
from .rows import product
def pooled(a, b):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        return numpy.array(pool.map(product, [(row, b) for row in a]))
)");
  const Ran ran =
      with_python("--kernel package/k.py --n 4 --repetitions 2 --no-vendor --timeout 20");
  EXPECT_THAT(ran.column("status"), AllAre("pass")) << ran.out << ran.err;
}

TEST_F(NumPyKernel, MistakesAreRefusedWithTheirCause) {
  write("syntax.py", "\ndef f(a, b)\n");
  write("lacks.py", "import no_such_package\n");
  write("needs.py", "def f(a, b, c, tile):\n    pass\n");
  write("dies.py", "import os\nos.abort()\n");
  const std::string kernel = "--device cpu" + python_ + " --kernel ";
  expect_refusals({{kernel + "syntax.py", "SyntaxError at syntax.py:2"},
                   {kernel + "lacks.py", "at lacks.py:1: No module named 'no_such_package'"},
                   {kernel + "needs.py:f", "--set tile=VALUE"},
                   {kernel + "dies.py", "dies.py: the worker ended with signal 6"},
                   {kernel + right_ + ":fill", "did you mean 'fills'"},
                   {kernel + right_ + " --set colums=2", "no variant has a parameter 'colums'"},
                   {kernel + right_ + " --in-process", "cannot run a Python kernel"},
                   {"--device cpu --python no-python --kernel " + right_, "no such program"},
                   {"--device cpu --python false --kernel " + right_, "false cannot run Python"}});
}

TEST_F(NumPyKernel, DoctorSaysWhatIsMissing) {
  EXPECT_THAT(run("doctor" + python_).out, testing::ContainsRegex("numpy +[0-9]+\\."));
  EXPECT_THAT(run("doctor --python no-python").out, HasSubstr("none: Python kernels need"));
}

TEST_P(TorchKernel, TheTritonExampleIsRight) {
  const Ran ran = with_python("--kernel " + in_project("examples/triton_gemm.py") +
                              " --shapes 150x70x90 --dtype f64,f32,f16 --layout crc --pad 1 "
                              "--alpha 0.3 --beta 0,1.1 --repetitions 2 --no-vendor");
  if (contains(ran.err, kNumPyIsTooNew)) GTEST_SKIP() << ran.err;
  EXPECT_THAT(ran.column("status"), AllAre("pass")) << ran.out << ran.err;
  EXPECT_THAT(ran.column("emulated"), AllAre(on_gpu() ? "false" : "true"));
  EXPECT_EQ(ran.records().at(0).at("gflops").is_null(), !on_gpu());
}

TEST_P(TorchKernel, AnAutotunedKernelRunsAndAnErrorInItHasItsLine) {
  write("tuned.py", R"(import triton
import triton.language as tl
@triton.autotune([triton.Config({"K": 16}, num_warps=w) for w in (1, 2)], key=[])
@triton.jit
def kernel(a, b, c, BAD: tl.constexpr, K: tl.constexpr):
    at = tl.arange(0, K)[:, None] * K + tl.arange(0, K)[None, :]
    if BAD:
        at = tl.arange(0, 3)
    tl.store(c + at, tl.dot(tl.load(a + at), tl.load(b + at), input_precision="ieee"))
def launch(a, b, c, bad=0):
    kernel[(1,)](a, b, c, bad)
)");
  const Ran ran = with_python("--kernel tuned.py --n 16 --dtype f32 --set bad=0,1 --no-vendor");
  if (contains(ran.err, kNumPyIsTooNew)) GTEST_SKIP() << ran.err;
  ASSERT_THAT(ran.column("status"), ElementsAre("pass", "failed")) << ran.out << ran.err;
  EXPECT_THAT(ran.column("reason").back(), AllOf(HasSubstr("tuned.py:8"), HasSubstr("power of 2")));
}

TEST_P(TorchKernel, CheatsGetNoSpeedAndTheirNeighboursDo) {
  const Ran ran = with_python("--kernel " + cheats_ + " --n 512 --dtype f32 --repetitions 3");
  EXPECT_EQ(ran.record_of("honest").at("status"), "pass") << ran.out << ran.err;
  EXPECT_EQ(ran.record_of("honest").at("reported").at("operands"), "torch");
  EXPECT_THAT(reason_for(ran, "unwritten"), HasSubstr("wrong: "));
  EXPECT_THAT(reason_for(ran, "lazy"), HasSubstr("wrong: "));
  if (!on_gpu()) return;
  EXPECT_THAT(reason_for(ran, "side_stream"), HasSubstr("another stream"));
  EXPECT_THAT(reason_for(ran, "side_stream_returned"), HasSubstr("wrong: "));
  EXPECT_THAT(reason_for(ran, "tf32"), HasSubstr("allow_tf32"));
  EXPECT_EQ(ran.record_of("joined_stream").at("timing"), "stream_events");
  EXPECT_EQ(ran.record_of("waits").at("timing"), "host_clock");
}

TEST_P(TorchKernel, OneFilesPrecisionSwitchDoesNotReachAnother) {
  const std::string kernel = R"(
class Model(torch.nn.Module):
    def forward(self, x, y):
        assert torch.get_float32_matmul_precision() == EXPECTED
        assert (torch.get_default_dtype() == torch.float64) == (EXPECTED == 'high')
        return (x.double() @ y.double()).float()
)";
  write(
      "low.py",
      "import torch\nEXPECTED = "
      "'high'\ntorch.set_default_dtype(torch.float64)\ntorch.set_float32_matmul_precision('high')" +
          kernel);
  write("usual.py", "import torch\nEXPECTED = 'highest'" + kernel);
  const Ran ran = with_python("--kernel low.py:Model --kernel usual.py:Model --n 32 --dtype f32");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass", "pass")) << ran.out << ran.err;
}

}  // namespace
}  // namespace gemmlab
