#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "common_options.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace runner {
namespace {

void declare(CLI::App& app, const Option& option) {
  CLI::Option* declared = nullptr;
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    declared = app.add_flag(option.names, **flag, option.help);
  } else if (std::string* const* one = std::get_if<std::string*>(&option.target)) {
    declared = app.add_option(option.names, **one, option.help)->take_last();
  } else {
    // A callback takes the values as they are, since CLI11's own lists would strip brackets from a
    // user's text.
    auto* many = std::get<std::vector<std::string>*>(option.target);
    declared = app.add_option(
                      option.names,
                      [many](const CLI::results_t& values) { return !(*many = values).empty(); },
                      option.help)
                   ->take_all();
    if (option.may_stand_alone)
      declared->expected(0, 1)->default_str("true")->option_text("[" + option.value + "]");
    if (option.is_positional()) declared->expected(-1)->allow_extra_args();
  }
  if (!option.value.empty()) declared->type_name(option.value);
  if (!option.is_positional()) declared->group(option.group);
}

[[noreturn]] void reject(const std::string& word, const Command& command,
                         const std::vector<Command>& commands) {
  gemmlab::Strings known;
  if (word.starts_with('-')) {
    for (const Option& option : command.options)
      known.push_back(gemmlab::split(option.names, ',').front());
    throw gemmlab::InputError("unknown option {}{}", gemmlab::shown(word),
                              gemmlab::suggestion(word.substr(0, word.find('=')), known));
  }
  for (const Command& other : commands) known.push_back(other.name);
  throw gemmlab::InputError(
      "unexpected argument {}; a list takes commas, as in --n 512,1024, a config takes --config, "
      "and the commands are {}",
      gemmlab::shown(word), gemmlab::joined(known));
}

}  // namespace

int dispatch(const std::vector<Command>& commands, int argc, char** argv) {
  // DBCSR's scripts call its programs by name. Those names are links to the runner, and select the
  // command.
  const std::string_view program = program_invocation_short_name;
  const bool is_link = program.starts_with("acc_bench_");
  const auto named = std::ranges::find(commands,
                                       is_link    ? program
                                       : argc > 1 ? argv[1]
                                                  : "",
                                       &Command::name);
  const bool is_main_job = named == commands.end();
  const Command& command = is_main_job ? commands.front() : *named;

  const std::string own_name = program == "gemmlab" ? "gemmlab" : "runner";
  CLI::App app(command.summary, own_name + (is_main_job ? "" : " " + command.name));
  app.allow_extras();
  app.set_help_flag();  // it is added again below, so that the help starts with what to run
  GeneralOptions general;
  for (const Option& option : command.options) declare(app, option);
  for (const Option& option : general.declared()) declare(app, option);
  if (is_main_job) {
    std::string footer = "Other commands (each has its own --help):\n";
    for (auto other = commands.begin() + 1; other != commands.end(); ++other)
      footer += fmt::format("  {:<17}{}\n", other->name, other->summary);
    app.footer(fmt::format("{}\nExamples:\n{}\nThe exit status is\n{}", footer,
                           gemmlab::replaced(kExamples, "runner", own_name), kExitStatus));
  }

  const int skipped = is_main_job || is_link ? 0 : 1;
  try {
    app.parse(argc - skipped, argv + skipped);
  } catch (const CLI::ParseError& error) {
    throw gemmlab::InputError("{}; see `{} --help`", error.what(), app.get_name());
  }
  if (general.help || general.version) {
    std::cout << (general.help ? app.help() : version_text() + "\n");
    return exit_code::kOk;
  }
  for (const std::string& word : app.remaining()) {
    if (word != "--") reject(word, command, commands);
  }
  spdlog::set_level(general.verbose ? spdlog::level::debug
                    : general.quiet ? spdlog::level::warn
                                    : spdlog::level::info);
  return command.run();
}

}  // namespace runner
