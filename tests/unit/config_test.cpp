#include <gmock/gmock.h>

#include "plan/config.hpp"
#include "plan/config_file.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace gemmlab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Shapes = std::vector<std::array<int, 3>>;

Config config_of(const std::string& text) {
  const ScratchFolder folder;
  replace_file(folder.path() / "c.yaml", text);
  return make_config(read_config_file(folder.path() / "c.yaml"), false);
}

std::string config_error(const std::string& text) {
  try {
    config_of(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(ConfigFile, WhatPeopleTypeMeansWhatTheyMeant) {
  for (const char* text :
       {"n: [100, 1000]", "N: [100, 1000]", "\xEF\xBB\xBFn: [100, 1000]\r\nseed: 1\r\n",
        R"(n: ["100", "1000"])", "n: [100.0, 1e3]", "n: [0100, 1000]", "n: 100, 1000",
        "n: 100,1000", "n:\n  - 100\n  - 1000\n", "n: 100..1000*10", "n: 100..1000..900",
        "---\nn: [100, 1000, 100]  # twice\n...\n", "n:\xC2\xA0[100, 1000]",
        "m: &sizes [100, 1000]\nn: *sizes", R"({"n":[100,1000]})"}) {
    EXPECT_THAT(config_of(text).n, ElementsAre(100, 1000)) << text;
  }
  EXPECT_THAT(config_of(std::string("\xFF\xFEn\0:\0 \0"
                                    "7\0",
                                    10))
                  .n,
              ElementsAre(7));
  for (const char* name : {"double", "FP64", "F64", "[f64]"})
    EXPECT_THAT(config_of(std::string("dtype: ") + name).dtypes,
                ElementsAre(ElementType::of<double>()));
}

TEST(ConfigFile, AMistakeGetsItsLineAndCause) {
  const std::map<std::string, std::string> causes{
      {"repetitons: 3", "unknown key 'repetitons'; did you mean 'repetitions'?"},
      {"SEED: 2", "repeated"},
      {"n:1024\nk: 3", "needs a space after the colon"},
      {"n: 4,096", "ambiguous"},
      {"n: [4,096]", "ambiguous"},
      {"n: 16,384", "ambiguous"},
      {"n: 0", "at least 1"},
      {"n: -4", "at least 1"},
      {"n: 1.5", "whole number"},
      {"n: 99999999999", "too large"},
      {"n: 1e999", "out of range"},
      {"n: big", "must be a number"},
      {"n: nan", "must be a number"},
      {"n:", "has no value"},
      {"n: []", "has no value"},
      {"n: [[1]]", "plain values"},
      {"n: 8..4", "never reaches"},
      {"n: 1..2000000000", "limit"},
      {"n: 1..8*1", "at least 2"},
      {"shapes: 4x4", "MxNxK"},
      {"dtype: f128", "unknown dtype"},
      {"warmup: [1, 2]", "one value"},
      {"timeout: 0", "above 0"},
      {"alpha: 1e300", "between"},
      {"arch: gfx943", "did you mean 'gfx942'?"},
      {"without_gpu: {n: 0}", "at least 1"},
      {"without_gpu: {n:256}", "needs a space"},
      {"without_gpu: {device: cpu}", "cannot be set"},
      {"params: {a-b: 1}", "parameter's name"},
      {"params: 3", "pairs"},
      {"n: 1: 2", "not valid YAML"},
      {"--- {n: 1}", "second document"}};
  for (const auto& [line, cause] : causes) {
    EXPECT_THAT(config_error("seed: 1\n" + line + "\n"),
                testing::AllOf(HasSubstr("c.yaml:2: "), HasSubstr(cause)))
        << line;
  }
  EXPECT_THAT(config_error("tile: 8\nparams: {tile: 16}"), HasSubstr("repeated"));
  EXPECT_THAT(config_error("# nothing\n"), HasSubstr("no keys"));
}

TEST(ConfigFile, HasLimits) {
  EXPECT_THAT(config_error("#" + std::string(300'000, 'x')), HasSubstr("limit of 262144 bytes"));
  EXPECT_THAT(config_error("n: " + std::string(100'000, '[')), HasSubstr("limit of 8 levels"));
  EXPECT_THAT(config_error("n: 1..100\nm: 1..100\nk: 1..100"), HasSubstr("1000000 cases"));
  EXPECT_THAT(config_error("n: &a [*a]"), HasSubstr("alias"));
  std::string bomb = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int level = 1; level < 20; ++level)
    bomb +=
        fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  EXPECT_THAT(config_error(bomb), HasSubstr("aliases expanded"));
}

TEST(ConfigLayers, MAndKFollowNUnlessGiven) {
  EXPECT_EQ(config_of("n: [2, 3]").all_shapes(), (Shapes{{2, 2, 2}, {3, 3, 3}}));
  EXPECT_EQ(config_of("n: [2, 3]\nk: 9").all_shapes(), (Shapes{{2, 2, 9}, {3, 3, 9}}));
  EXPECT_EQ(config_of("n: 2\nshapes: [4x5x6]").all_shapes(), (Shapes{{4, 5, 6}}));
}

TEST(ConfigLayers, AFlagWinsOverWithoutGpuWhichWinsOverTheFile) {
  Layers layers = parse_config("shapes: [4x5x6]\nwithout_gpu: {n: 2, repetitions: 3}", "c.yaml");
  EXPECT_EQ(make_config(layers, false).all_shapes(), (Shapes{{4, 5, 6}}));
  EXPECT_EQ(make_config(layers, true).all_shapes(), (Shapes{{2, 2, 2}}));
  layers.flags["n"] = {{"7", "--n"}};
  EXPECT_EQ(make_config(layers, true).all_shapes(), (Shapes{{7, 7, 7}}));
  EXPECT_EQ(make_config(layers, true).protocol.repetitions, 3);
}

}  // namespace
}  // namespace gemmlab
