// The completions and the man page that the build writes.
#include <regex>

#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Shell : public CpuTest {
 protected:
  // What bash offers for the last word.
  [[nodiscard]] Strings offers(const Strings& words) const {
    Strings arguments{"-c",
                      R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                         _gemmlab "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}")",
                      share_ / "bash-completion/completions/runner", kRunner};
    arguments.insert(arguments.end(), words.begin(), words.end());
    return split(trimmed(run(shell_line(arguments), "bash").out), ' ');
  }

  fs::path share_ = fs::path(GEMMLAB_BUILD) / "share";
};

TEST_F(Shell, BashCompletesCommandsOptionsAndValues) {
  EXPECT_THAT(offers({"insp"}), ElementsAre("inspect"));
  EXPECT_THAT(offers({"--n", "8", "--sust"}), ElementsAre("--sustained"));
  EXPECT_THAT(offers({"compare", "--a"}), ElementsAre("--aim"));
  EXPECT_THAT(offers({"tune", "--aim", "e"}), ElementsAre("energy"));
  EXPECT_THAT(offers({"check", "--dtype", "f64,bf"}), ElementsAre("f64,bf16"));
  EXPECT_THAT(offers({"--arch", "=", "gfx94"}), ElementsAre("gfx942"));
  EXPECT_THAT(offers({"--variant", "matmul_nai"}), ElementsAre("matmul_naive"));
  EXPECT_THAT(offers({"completion", "z"}), ElementsAre("zsh"));
}

TEST_F(Shell, ZshCompletesThemInATerminal) {
  if (!find_program("zsh")) GTEST_SKIP() << "zsh is not installed";
  write("bin/.zshrc", R"(fpath=($FUNCTIONS $fpath); autoload -U compinit; compinit -u -D
    show() { print -r -- "<$BUFFER>" >> typed; BUFFER= }; zle -N show; bindkey '^T' show)");
  write("type.zsh", R"(zmodload zsh/zpty; zpty shell zsh -d -i
    for line in "$@"; do zpty -w -n shell "$line"$'\t\C-t'; done
    zpty -w shell exit; zpty -r shell >/dev/null; cat typed)");
  write("my_kernel.hip", "");
  const Ran ran =
      run(shell_line({"ZDOTDIR=bin", "TERM=xterm",
                      "FUNCTIONS=" + (share_ / "zsh/site-functions").string(),
                      "PATH=" + kRunner.parent_path().string() + ":" + environment("PATH"),
                      "type.zsh", "runner insp", "gemmlab --sust", "runner check --dtype f64,bf",
                      "runner --variant matmul_nai", "runner --kernel my_k"}),
          "zsh");
  EXPECT_THAT(ran.out, AllOf(HasSubstr("<runner inspect"), HasSubstr("<gemmlab --sustained"),
                             HasSubstr("--dtype f64,bf16"), HasSubstr("--variant matmul_naive"),
                             HasSubstr("--kernel my_kernel.hip")));
}

TEST_F(Shell, TheManPageHasEveryOptionOfEveryCommand) {
  const std::string page = replaced(read_file(share_ / "man/man1/runner.1"), "\\-", "-");
  const std::regex option(R"(\n  (?:-\w,)?(--[\w-]+))");
  for (const std::string& command : offers({""})) {
    const std::string help = run(command + " --help").out;
    EXPECT_THAT(help, HasSubstr("--help")) << command;
    EXPECT_TRUE(command == "run" || contains(page, ".SS gemmlab " + command)) << command;
    for (std::sregex_iterator at(help.begin(), help.end(), option), end; at != end; ++at)
      EXPECT_TRUE(contains(page, (*at)[1].str())) << (*at)[1];
  }
}

}  // namespace
}  // namespace gemmlab
