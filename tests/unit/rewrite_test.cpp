#include "compile/rewrite.hpp"

#include <gmock/gmock.h>

#include "support/text.hpp"

namespace gemmlab {
namespace {

TEST(SourceScan, FindsKernelsAndNothingElse) {
  const std::vector<Function> functions = scan_functions(R"(// __global__ void in_comment() {}
const char* text = "__global__ void in_string() {";
struct Pair { int f() { return '}'; } };
int table[] = {1'000, 2};
#if 0
__global__ void dead(int) { {
#endif
namespace a { extern "C" {
// gemmlab: block=8
__global__ void __launch_bounds__(64)
live(double* c, /* rows */ int n = 4) { if (n) {} }
} })");
  ASSERT_EQ(functions.size(), 1);
  EXPECT_EQ(functions[0].name, "live");
  EXPECT_EQ(functions[0].line, 10);
  EXPECT_EQ(replaced(functions[0].parameters, " ", ""), "double*c,intn");
  EXPECT_THAT(functions[0].comment, testing::HasSubstr("block=8"));
}

TEST(RewriteForCpu, TranslatesLaunchesAndKeepsLines) {
  EXPECT_EQ(rewrite_for_cpu("if (x) a::k<T, 2>\n  <<<g, dim3(1, 2)>>>(p); // k<<<1, 1>>>"),
            "if (x) GEMMLAB_LAUNCHER_((g, dim3(1, 2)), a::k<T, 2>\n  )(p); // k<<<1, 1>>>");
  EXPECT_EQ(rewrite_for_cpu("if (x)k<<<1, 1>>>();"), "if (x)GEMMLAB_LAUNCHER_((1, 1), k)();");
  const std::string shared = rewrite_for_cpu(
      "extern __shared__ __align__(16)\n unsigned char bytes[];\nextern int other[];");
  EXPECT_THAT(shared, testing::AllOf(testing::HasSubstr("auto* const bytes ="),
                                     testing::EndsWith(";\nextern int other[];")));
  EXPECT_EQ(std::ranges::count(shared, '\n'), 2);
}

TEST(Isolate, KeepsWhatAKernelReaches) {
  const std::string source =
      "#include <cublas_v2.h>\nint inner() { return 1; }\nint outer() { return inner(); }\nint "
      "unused() { asm(\"x\"); }\n"
      "__global__ void k() { outer(); }\nint main() { cublasCreate(); }\n";
  const std::vector<Function> functions = scan_functions(source);
  const std::string alone = isolate(source, functions, functions.at(3));
  EXPECT_EQ(identifiers_in(alone), (std::set<std::string>{"1", "__global__", "inner", "int", "k",
                                                          "outer", "return", "void"}));
  EXPECT_EQ(foreign_construct(alone, GpuMaker::kNone), "");
  EXPECT_EQ(foreign_construct(source, GpuMaker::kNone), "inline PTX assembly");
}

TEST(ShellText, QuotingRoundTrips) {
  const Strings words{"plain", "", "a b", "it's", "$(x) \"y\" \\"};
  EXPECT_EQ(shell_words(shell_line(words)), words);
}

}  // namespace
}  // namespace gemmlab
