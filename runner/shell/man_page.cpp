// `runner man`: the help of every command, as one man page.
#include <spdlog/fmt/fmt.h>

#include "common_options.hpp"
#include "results/output.hpp"

namespace runner {

using namespace gemmlab;

namespace {

// A line of roff that prints as it is, with the characters that a shell expects.
std::string roff(std::string text) {
  for (const auto& [plain, escaped] :
       {std::pair("\\", "\\e"), {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"~", "\\(ti"}})
    text = replaced(text, plain, escaped);
  return (text.starts_with('.') ? "\\&" : "") + text;
}

std::string paragraph_of(const Option& option) {
  const std::string value = option.may_stand_alone ? "[" + option.value + "]" : option.value;
  return fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(replaced(option.names, ",", ", ")),
                     value.empty() ? "" : " \\fI" + roff(value) + "\\fR", roff(option.help));
}

// Each group's heading, and its options.
std::vector<std::pair<std::string, std::string>> groups_of(const std::vector<Option>& options) {
  std::vector<std::pair<std::string, std::string>> groups;
  for (const Option& option : options) {
    if (option.is_hidden()) continue;
    auto group = std::ranges::find(groups, option.group, [](const auto& one) { return one.first; });
    if (group == groups.end()) group = groups.insert(group, {option.group, ""});
    group->second += paragraph_of(option);
  }
  return groups;
}

// A group that the main job has too is only named.
std::string section_of(const Command& command, const Command& main_job) {
  const auto described = groups_of(main_job.options);
  Strings shared;
  std::string own;
  for (const auto& group : groups_of(command.options)) {
    if (std::ranges::find(described, group) == described.end()) {
      own += group.second;
    } else {
      shared.push_back("\\(lq" + roff(trimmed(split(group.first, '(').front())) + "\\(rq");
    }
  }
  return fmt::format(".SS gemmlab {}\n{}.\n{}{}", command.name, roff(command.summary),
                     shared.empty() ? "" : "It takes the options under " + listed(shared) + ".\n",
                     own);
}

std::string man_page(const std::vector<Command>& commands) {
  const Command& main_job = commands.front();
  std::string page = fmt::format(
      ".TH GEMMLAB 1 \"\" \"gemmlab {}\"\n.nh\n.ad l\n"
      ".SH NAME\ngemmlab, runner \\- a workbench for matrix-multiply kernels\n"
      ".SH SYNOPSIS\n\\fBgemmlab\\fR [\\fICOMMAND\\fR] [\\fIOPTIONS\\fR]\n"
      ".SH DESCRIPTION\n{}.\nThat is what it does with no command.\n"
      "\\fBrunner\\fR is another name for the same program.\n"
      "An option's default is in brackets after its description.\n.SH OPTIONS\n",
      GEMMLAB_VERSION, roff(main_job.summary));
  for (const auto& [heading, options] : groups_of(main_job.options))
    page += fmt::format(".SS {}\n{}", roff(heading == Option().group ? "Other options" : heading),
                        options);
  page += ".SS For every command\n" + groups_of(GeneralOptions().declared()).front().second;
  page += ".SH COMMANDS\n";
  for (auto command = commands.begin() + 1; command != commands.end(); ++command)
    page += section_of(*command, main_job);
  return page + fmt::format(".SH EXIT STATUS\n{}\n.SH EXAMPLES\n.nf\n{}.fi\n", roff(kExitStatus),
                            roff(kExamples));
}

}  // namespace

Command man_command() {
  return {"man", "Print the man page, for `man -l -`", {}, [] {
            print_results(man_page(all_commands()));
            return exit_code::kOk;
          }};
}

}  // namespace runner
