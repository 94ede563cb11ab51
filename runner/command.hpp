// A command declares its options here, and only command_line.cpp sees CLI11, which is slow to
// compile.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "support/installation.hpp"

namespace runner {

namespace exit_code {
inline constexpr int kOk = 0;
inline constexpr int kCaseFailed = 1;
inline constexpr int kBadInput = 2;
}  // namespace exit_code

inline constexpr const char* kExitStatus =
    "0 if all cases passed or were skipped;\n"
    "1 if a case was wrong, failed, crashed or timed out;\n"
    "2 for bad usage or bad input, or if nothing could run.";

inline constexpr const char* kExamples = R"(  runner --config configs/mi300.yaml
  runner --variant 'matmul_*,vendor' --n 1024,2048 --tile 16,32
  runner --kernel my_kernel.hip --n 4096
)";

// "gemmlab 0.1.0, commit 1a2b3c4"
std::string version_text();

// The tree that this program runs from.
const gemmlab::Installation& installation();

struct Option {
  std::string names;  // "--n", or "PATH" for a positional argument
  std::string value;  // what the help calls its value
  std::string help;
  // A flag, one value, or a value for each time that the option is given.
  std::variant<bool*, std::string*, std::vector<std::string>*> target;
  std::string group = "Options";
  bool may_stand_alone = false;           // it may be given with no value, which means "true"
  std::vector<std::string> choices = {};  // that a shell offers for its value

  [[nodiscard]] bool is_positional() const { return !names.starts_with('-'); }
  [[nodiscard]] bool is_hidden() const { return group.empty(); }
};

struct Command {
  std::string name, summary;
  std::vector<Option> options;
  std::function<int()> run;
};

// The main job, which needs no command's name.
Command run_command();
Command check_command();
Command serve_command();
Command tune_command();
Command compare_command();
Command merge_command();
Command report_command();
Command inspect_command();
Command profile_command();
Command hotspots_command();
Command list_command();
Command devices_command();
Command doctor_command();
Command completion_command();
Command man_command();
Command acc_bench_smm_command();
Command acc_bench_trans_command();

// In the order of the help.
std::vector<Command> all_commands();

// Parses the arguments and runs the command that the program's name or the first argument
// names, or else the first command.
int dispatch(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace runner
