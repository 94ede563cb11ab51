#include "compile/rewrite.hpp"

#include <gmock/gmock.h>

#include "compile/outline.hpp"

namespace gemmlab {
namespace {

std::vector<Declaration> declared_in(const std::string& source) {
  return declarations_in(TokenList(source, "k.cu").all());
}

std::string for_host(const std::string& source) {
  Rewrite rewrite(source, "k.cu");
  rewrite.adapt_to_host();
  return rewrite.result();
}

TEST(Declarations, AreFoundWithTheirNames) {
  const std::vector<Declaration> found = declared_in(R"(// __global__ void in_comment() {}
const char* text = "__global__ void in_string() {";
struct Pair : Base<int> { int f() { return '}'; } Pair(); };
Pair::Pair() : a{1}, b(2) {}
int table[] = {1'000, 2}, other;
enum class Mode { kFast };
using namespace std;
float4 operator+(float4 a, float4 b) { return a; }
template void run<float>(int);
#if 0
__global__ void dead(int) { {
#endif
namespace a::b { extern "C" {
template <class T, int N = (1 > 2)> __global__ void __launch_bounds__(64, 2)
live(std::pair<T, T>* c, /* rows */ const int n = f(4, 5), size_t, float x[4]) { if (n) {} }
} })");
  Strings names;
  for (const Declaration& declaration : found) names.push_back(joined(declaration.names));
  EXPECT_THAT(names, testing::ElementsAre("text", "Pair", "Pair, Pair", "table, other",
                                          "Mode, kFast", "", "", "run", "live"));
  EXPECT_EQ(found.at(7).instance, "<float>");
  const Declaration& live = found.back();
  EXPECT_TRUE(live.is_kernel);
  EXPECT_EQ(live.qualified_name(), "a::b::live");
  EXPECT_EQ(live.line, 14);
  EXPECT_EQ(live.launch_bounds, "64");
  EXPECT_EQ(live.template_parameters.at(1).default_value, "(1 > 2)");
  names.clear();
  for (const Parameter& parameter : live.parameters) names.push_back(parameter.name);
  EXPECT_THAT(names, testing::ElementsAre("c", "n", "", "x"));
}

TEST(Declarations, AreFoundAfterAMacroThatEndsInR) {
  const TokenList tokens("void f() { printf(\"%\"PRIxPTR\"\\n\", 0); }\nvoid g() {}", "k.c");
  EXPECT_EQ(declarations_in(tokens.all()).back().name(), "g");
}

TEST(Declarations, FollowLineMarkers) {
  const std::vector<Declaration> found =
      declared_in("# 7 \"a \\\"b\\\"/\\303\\251.h\" 1\n\nint x;\n# 2 \"k.cu\" 2\nint y;");
  EXPECT_EQ(found.at(0).id(), "a \"b\"/é.h:8:x");
  EXPECT_EQ(found.at(1).id(), "k.cu:2:y");
}

TEST(Rewrite, TranslatesLaunchesAndKeepsLines) {
  const std::string launch =
      for_host("if (x) a::k<T, 2>\n  << <g, f<g<1>>(1, 2)>> >(p); // k<<<1, 1>>>");
  EXPECT_THAT(launch, testing::AllOf(testing::StartsWith("if (x) ::gemmlab::cpu::launcher("),
                                     testing::HasSubstr("{ a::k<T, 2>(arguments_...); }"),
                                     testing::EndsWith("g, f<g<1>>(1, 2))) (p); // k<<<1, 1>>>")));
  EXPECT_EQ(std::ranges::count(launch, '\n'), 1);
  EXPECT_THAT(for_host("if (x)k<<<1, 1>>>();"), testing::StartsWith("if (x)::gemmlab"));
  EXPECT_THAT(
      for_host("; else ::k<<<1, 1>>>();"),
      testing::AllOf(testing::StartsWith("; else ::gemmlab"), testing::HasSubstr("{ ::k(")));
  EXPECT_EQ(for_host("friend X operator<<<T>(X);"), "friend X operator<<<T>(X);");

  const std::string shared = for_host(
      "extern thread_local __attribute__((aligned(16)))\n unsigned char bytes[];\nextern int "
      "other[];");
  EXPECT_THAT(shared,
              testing::AllOf(testing::HasSubstr(
                                 "auto* const bytes = static_cast<std::decay_t<unsigned char []>>"),
                             testing::EndsWith(";\nextern int other[];")));
  EXPECT_EQ(std::ranges::count(shared, '\n'), 2);
}

TEST(Outline, KeepsWhatAKernelReaches) {
  const std::string source =
      "using namespace cub;\nthrust::device_vector<int> total;\nint inner() { return 1; }\nint "
      "outer() { return inner(); }\n"
      "int spare() { return 2; }\nint unused() { cublasSgemm(); }\n__global__ void k() { int total "
      "= "
      "outer(); }\nint main() { unused(); }\n";
  const Outline outline(declared_in(source), GpuMaker::kNone);
  const Reach reach = outline.reach(*outline.named("k").at(0));
  const auto words_left = [&](bool only_doubtful) {
    Rewrite rewrite(source, "k.cu");
    rewrite.leave_out(outline.unneeded(reach, only_doubtful));
    return words_in(rewrite.result());
  };
  Words needed{"__global__", "inner", "int", "k", "outer", "return", "total", "void"};
  EXPECT_EQ(words_left(false), needed);
  needed.insert("spare");
  EXPECT_EQ(words_left(true), needed);
  EXPECT_EQ(outline.foreign_in(reach, true), "");
  EXPECT_EQ(outline.foreign_in(outline.reach(*outline.named("main").at(0)), true), "cuBLAS");
}

TEST(ShellText, QuotingRoundTrips) {
  const Strings words{"plain", "", "a b", "it's", "$(x) \"y\" \\"};
  EXPECT_EQ(shell_words(shell_line(words)), words);
}

}  // namespace
}  // namespace gemmlab
