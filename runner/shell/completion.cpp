// `runner completion`: a script that completes the commands, their options and their values.
#include <span>

#include "common_options.hpp"
#include "results/output.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

namespace {

bool takes_path(const Option& option) {
  const auto names_it = [&](const char* word) { return contains(option.value, word); };
  return std::ranges::any_of(std::array{"FILE", "FOLDER", "PROGRAM", ".npy"}, names_it);
}

// Shell text that expands to the words that the option takes. The variants depend on the build.
std::string values_of(const Option& option) {
  if (!option.names.starts_with("--variant")) return joined(option.choices, " ");
  return "$(\"$program\" list --format csv 2>/dev/null | tail -n +2 | cut -d, -f1 | sort -u)";
}

std::vector<Option> options_of(const Command& command, GeneralOptions& general) {
  std::vector<Option> options = command.options;
  std::ranges::copy(general.declared(), std::back_inserter(options));
  std::erase_if(options, [](const Option& option) { return option.is_hidden(); });
  return options;
}

// The branches of a `case` on the command's name. The first command needs no name, so it is last.
std::string branches(const std::vector<Command>& commands,
                     const std::function<std::string(const std::vector<Option>&)>& body) {
  GeneralOptions general;
  const auto branch = [&](const std::string& pattern, const Command& command) {
    return fmt::format("    {})\n{}      ;;\n", pattern, body(options_of(command, general)));
  };
  std::string text;
  for (const Command& command : std::span(commands).subspan(1))
    text += branch(command.name, command);
  return text + branch("*", commands.front());
}

constexpr const char* kBash = R"sh(# Completion for gemmlab in bash, from `gemmlab completion bash`.
_gemmlab() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 options='' values='' takes=''
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  case ${COMP_WORDS[1]} in
@BRANCHES@  esac
  COMPREPLY=()
  if [[ -z $takes && $word == -* ]]; then
    takes=word values=$options
  elif [[ -z $takes && $COMP_CWORD == 1 ]]; then
    takes=word values='@COMMANDS@'
  fi
  if [[ ${takes:-path} == path ]]; then
    compopt -o default 2>/dev/null
  else
    mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W "$values" -- "${word##*,}")
  fi
  return 0
}
complete -F _gemmlab gemmlab runner
)sh";

std::string for_bash(const std::vector<Command>& commands) {
  const auto body = [](const std::vector<Option>& options) {
    Strings names;
    std::string values;
    for (const Option& option : options) {
      const std::string pattern = replaced(option.names, ",", " | ");
      if (option.is_positional()) {
        if (!option.choices.empty())
          values +=
              fmt::format("        completion) takes=word values=\"{}\" ;;\n", values_of(option));
        continue;
      }
      std::ranges::copy(split(option.names, ','), std::back_inserter(names));
      if (option.value.empty() || option.may_stand_alone) continue;
      values += takes_path(option) ? fmt::format("        {}) takes=path ;;\n", pattern)
                                   : fmt::format("        {}) takes=word values=\"{}\" ;;\n",
                                                 pattern, values_of(option));
    }
    return fmt::format("      options='{}'\n      case $previous in\n{}      esac\n",
                       joined(names, " "), values);
  };
  Strings names;
  for (const Command& command : commands) names.push_back(command.name);
  return replaced(replaced(kBash, "@BRANCHES@", branches(commands, body)), "@COMMANDS@",
                  joined(names, " "));
}

constexpr const char* kZsh = R"sh(#compdef gemmlab runner
# Completion for gemmlab in zsh, from `gemmlab completion zsh`.
_gemmlab() {
  local program=${~words[1]} command=$words[2]
  local -a commands=(
@COMMANDS@  )
  if (( CURRENT == 2 )) && [[ $command != -* ]]; then
    _describe command commands
    return
  fi
  if [[ $command != -* ]]; then
    shift words
    (( CURRENT-- ))
  fi
  case $command in
@BRANCHES@  esac
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _gemmlab "$@"; else compdef _gemmlab gemmlab runner; fi
)sh";

std::string for_zsh(const std::vector<Command>& commands) {
  const auto body = [](const std::vector<Option>& options) {
    std::string text = "      _arguments";
    const auto add = [&](const std::string& spec) { text += " \\\n        " + shell_line({spec}); };
    for (const Option& option : options) {
      const std::string values = values_of(option);
      const std::string action = !values.empty() ? "{_sequence compadd - " + values + "}"
                                 : takes_path(option) || option.is_positional() ? "_files"
                                                                                : " ";
      if (option.is_positional()) {
        add(fmt::format("*:{}:{}", option.names, action));
        continue;
      }
      const std::string help = replaced(replaced(option.help, "[", "\\["), "]", "\\]");
      for (const std::string& name : split(option.names, ',')) {
        add(option.value.empty() || option.may_stand_alone
                ? fmt::format("{}[{}]", name, help)
                : fmt::format("*{}{}[{}]:{}:{}", name, name.starts_with("--") ? "=" : "+", help,
                              replaced(option.value, ":", "\\:"), action));
      }
    }
    return text + "\n";
  };
  std::string names;
  for (const Command& command : commands)
    names += "    " + shell_line({command.name + ":" + command.summary}) + "\n";
  return replaced(replaced(kZsh, "@BRANCHES@", branches(commands, body)), "@COMMANDS@", names);
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  const Strings shells{"bash", "zsh"};
  return {"completion",
          "Print the script that completes this command line in bash or zsh",
          {{.names = "SHELL",
            .value = "",
            .help = "bash or zsh",
            .target = shell.get(),
            .choices = shells}},
          [=] {
            if (shell->empty()) throw InputError("name the shell: runner completion bash, or zsh");
            const bool is_bash = parse_choice({*shell, "completion"}, "shell", shells) == "bash";
            print_results((is_bash ? for_bash : for_zsh)(all_commands()));
            return exit_code::kOk;
          }};
}

}  // namespace runner
