// `runner tune`: the best parameters for each shape, as a config.
#include <spdlog/spdlog.h>

#include "cases/case_options.hpp"
#include "cases/task_loop.hpp"
#include "common_options.hpp"
#include "problems/problem.hpp"
#include "results/task_text.hpp"
#include "run/tuner.hpp"
#include "support/errors.hpp"
#include "support/stopwatch.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct TuneOptions {
  CaseOptions cases;
  std::string output = "tuned.yaml", format = "table", aim = "speed";
  bool overwrite = false;
};

Task long_enough_for_energy(Task task) {
  constexpr double kFewestSeconds = 2;
  task.settings.sustained = std::max(task.settings.sustained, kFewestSeconds);
  return made_valid(task);
}

class Tune {
 public:
  explicit Tune(const TuneOptions& options)
      : options_(options), aim_(aim_named(options.aim)), job_(options.cases.request()) {}

  int run() {
    Output output({options_.format, "", false});
    const std::string extension = lowercase(fs::path(options_.output).extension().string());
    if (extension != ".yaml" && extension != ".yml")
      throw InputError("--output: {} must end in .yaml, as it is a config", options_.output);
    config_file_ = std::make_unique<ResultFile>(options_.output, options_.overwrite);
    sweep_ = &job_.open_device();
    if (aim_ == Aim::kEnergy && !sweep_->device().has_power_sensor)
      throw InputError("--aim energy: no energy or power sensor can be read on {}",
                       sweep_->device().name);
    std::vector<Task> tasks;
    for (Group& group :
         job_.groups({.baseline_beside_user_kernels = false, .every_built_value = true})) {
      if (aim_ == Aim::kEnergy) group.task = long_enough_for_energy(group.task);
      tasks.push_back(group.task);
      setups_[group.task] = std::move(group.setups);
    }
    const Stopwatch stopwatch;
    run_tasks(tasks, [this](const Task& task) { return tune_task(task); }, output);
    if (has_emulated_times_)
      spdlog::warn(
          "on the cpu backend the winners are those of the emulation, and say nothing about a GPU");
    if (cases_.empty() && all_found_) throw InputError("nothing could run, so there is no winner");
    if (!cases_.empty())
      spdlog::info("searched for {:.2f} s; run the winners with {}", stopwatch.seconds(),
                   shell_line(flags_for_winners()));
    return all_found_ ? exit_code::kOk : exit_code::kCaseFailed;
  }

 private:
  [[nodiscard]] Strings flags_for_winners() const {
    Strings flags{"--config", options_.output};
    if (const std::string& python = job_.request().python; !python.empty())
      flags.insert(flags.end(), {"--python", python});
    return flags;
  }

  std::vector<Result> tune_task(const Task& task) {
    std::map<std::string, std::vector<Setup>> by_variant;
    for (const Setup& setup : setups_.at(task)) by_variant[setup.kernel->name].push_back(setup);
    std::vector<Result> results;
    for (const auto& variant : by_variant) {
      const std::vector<Setup>& candidates = variant.second;
      const Tuned tuned =
          tune(candidates.size(), job_.config().protocol, aim_,
               [&](const std::vector<std::size_t>& chosen, const Protocol& protocol) {
                 std::vector<Setup> field;
                 for (const std::size_t index : chosen) field.push_back(candidates[index]);
                 return sweep_->run({task, field}, protocol);
               });
      if (tuned.has_winner) add_winner(task, tuned.results.front(), *candidates.front().kernel);
      if (!tuned.has_winner && std::ranges::any_of(tuned.results, &Result::has_failed))
        all_found_ = false;
      results.insert(results.end(), tuned.results.begin(), tuned.results.end());
    }
    return results;
  }

  [[nodiscard]] std::string from_output(const std::string& path) const {
    return fs::proximate(path, fs::absolute(options_.output).parent_path());
  }

  // Describes the kernel's file as an entry of the config's key `kernel`.
  [[nodiscard]] std::string entry_for(const Kernel& kernel) const {
    const KernelSpec& spec = kernel.spec;
    Json entry{{"file", from_output(kernel.file) + spec.file.substr(kernel.file.size())}};
    if (!spec.name.empty() || contains(kernel.name, "::")) entry["name"] = kernel.name;
    if (!spec.calls.empty()) entry["call"] = spec.calls.front();
    for (const std::string& folder : spec.flags.includes)
      entry["include"].push_back(from_output(folder));
    if (!spec.flags.defines.empty()) entry["define"] = spec.flags.defines;
    if (const Strings cflags = spec.flags.absolute().cflags_and_sources(); !cflags.empty())
      entry["cflags"] = shell_line(cflags);
    if (spec.multiples) entry["multiple"] = spec.multiples->text();
    Strings pairs;
    for (const auto& [key, value] : entry.items()) pairs.push_back(key + ": " + to_text(value));
    return entry.size() == 1 ? to_text(entry["file"]) : "{" + joined(pairs) + "}";
  }

  // The file is written anew each time, so that an interrupted search keeps what it has found.
  void add_winner(const Task& task, const Result& winner, const Kernel& kernel) {
    const auto literal = [](const Json& value) { return to_text(value); };  // JSON is YAML too
    Strings params;
    for (const auto& [name, value] : winner.params)
      params.push_back(fmt::format("{}: {}", name, value));
    Strings keys{"variant: " + literal(kernel.name), "shape: " + shape_text(task.sizes()),
                 "dtype: " + task.dtype.name(), "params: {" + joined(params) + "}"};
    if (task.problem != kUsualProblem) keys.push_back("problem: " + task.problem);
    Task keyed = task;
    if (task.settings.has_own_matrices()) keyed.settings.inputs = Settings().inputs;
    std::ranges::move(unusual_keys(keyed), std::back_inserter(keys));
    Strings matrices;
    for (const Item& file : job_.config().inputs_from)
      matrices.push_back(literal(from_output(file.text)));
    const bool is_modelled = winner.outcome.is_modelled;
    has_emulated_times_ = has_emulated_times_ || (winner.is_emulated() && !is_modelled);
    cases_ += "  - {" + joined(keys) + "}\n";
    if (kernel.origin == Origin::kPlugin) add_once(plugins_, literal(from_output(kernel.file)));
    if (kernel.origin == Origin::kSourceFile) add_once(files_, entry_for(kernel));
    const auto list = [](const char* key, const Strings& items) {
      return items.empty() ? "" : fmt::format("{}: [{}]\n", key, joined(items));
    };
    config_file_->replace(fmt::format(
        "# The {} parameters that `runner tune` found on {}.\n{}{}{}cases:\n{}",
        aim_ == Aim::kEnergy ? "most frugal" : "fastest", printable(sweep_->device().name),
        list("kernel", files_), list("plugin", plugins_), list("inputs_from", matrices), cases_));
  }

  const TuneOptions& options_;
  Aim aim_;
  Job job_;
  std::unique_ptr<ResultFile> config_file_;
  Sweep* sweep_ = nullptr;
  std::map<Task, std::vector<Setup>> setups_;
  Strings files_, plugins_;
  std::string cases_;
  bool all_found_ = true, has_emulated_times_ = false;
};

}  // namespace

Command tune_command() {
  const auto options = std::make_shared<TuneOptions>();
  Command command{
      "tune",
      "Search each variant's parameters for each shape, and write the winners as a config",
      {},
      [options] { return Tune(*options).run(); }};
  options->cases.declare(command.options);
  command.options.push_back(
      {"--output,-o", "FILE", "The config to write (tuned.yaml)", &options->output});
  command.options.push_back(
      {"--overwrite", "", "Replace that file if it exists", &options->overwrite});
  command.options.push_back(format_option(options->format, format_names()));
  command.options.push_back(aim_option(options->aim));
  return command;
}

}  // namespace runner
