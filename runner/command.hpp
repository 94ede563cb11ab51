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
  bool may_stand_alone = false;  // it may be given with no value, which means "true"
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
Command acc_bench_smm_command();
Command acc_bench_trans_command();

// Parses the arguments and runs the command that the program's name or the first argument
// names, or else the first command.
int dispatch(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace runner
