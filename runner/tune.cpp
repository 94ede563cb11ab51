// `runner tune`: the best parameters for each shape, as a config.
#include <spdlog/spdlog.h>

#include "case_options.hpp"
#include "progress.hpp"
#include "results/task_text.hpp"
#include "run/tuner.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct TuneOptions {
  CaseOptions cases;
  std::string output = "tuned.yaml", format = "table";
  bool overwrite = false;
};

class Tune {
 public:
  explicit Tune(const TuneOptions& options) : options_(options), bench_(options.cases.request()) {}

  int run() {
    Output output({options_.format, "", false});
    const std::string extension = lowercase(fs::path(options_.output).extension().string());
    if (extension != ".yaml" && extension != ".yml")
      throw InputError("--output: {} must end in .yaml, as it is a config", options_.output);
    require_writable(options_.output, options_.overwrite);
    bench_.open_device();
    std::vector<Task> tasks;
    for (Group& group :
         bench_.groups({.baseline_beside_user_kernels = false, .every_built_value = true})) {
      tasks.push_back(group.task);
      setups_[group.task] = std::move(group.setups);
    }
    const Stopwatch stopwatch;
    run_tasks(tasks, [this](const Task& task) { return tune_task(task); }, output);
    const auto is_emulated = [](const Record& record) {
      return record.at("emulated") == true && record.at("status") == status::kPass &&
             !record.value("modelled", false);
    };
    if (std::ranges::any_of(output.records(), is_emulated))
      spdlog::warn(
          "on the cpu backend the winners are those of the emulation, and say nothing about a GPU");
    if (cases_.empty() && all_found_) throw InputError("nothing could run, so there is no winner");
    if (!cases_.empty())
      spdlog::info("searched for {:.2f} s; run the winners with --config {}", stopwatch.seconds(),
                   options_.output);
    return all_found_ ? exit_code::kOk : exit_code::kCaseFailed;
  }

 private:
  std::vector<Record> tune_task(const Task& task) {
    std::map<std::string, std::vector<Setup>> by_variant;
    for (const Setup& setup : setups_.at(task))
      by_variant[setup.kernel->offer.name].push_back(setup);
    std::vector<Record> records;
    for (const auto& variant : by_variant) {
      const std::vector<Setup>& candidates = variant.second;
      const Tuned tuned =
          tune(candidates.size(), bench_.config().protocol,
               [&](const std::vector<std::size_t>& chosen, const Protocol& protocol) {
                 std::vector<Setup> field;
                 for (const std::size_t index : chosen) field.push_back(candidates[index]);
                 return bench_.run(task, protocol, field);
               });
      if (tuned.has_winner) add_winner(task, tuned.records.front(), *candidates.front().kernel);
      if (!tuned.has_winner && std::ranges::any_of(tuned.records, is_failure)) all_found_ = false;
      records.insert(records.end(), tuned.records.begin(), tuned.records.end());
    }
    return records;
  }

  // The file is written anew each time, so that an interrupted search keeps what it has found.
  void add_winner(const Task& task, const Record& winner, const Kernel& kernel) {
    const auto literal = [](const Json& value) { return to_text(value); };  // JSON is YAML too
    Strings params;
    for (const auto& [name, value] : winner.at("params").items())
      params.push_back(name + ": " + to_text(value));
    Strings keys{"variant: " + literal(kernel.offer.name), "shape: " + shape_text(winner),
                 "dtype: " + task.dtype, "params: {" + joined(params) + "}"};
    if (task.problem != "gemm") keys.push_back("problem: " + task.problem);
    const Json unusual = unusual_values(winner);
    for (const auto& [name, value] : unusual.items()) keys.push_back(name + ": " + to_text(value));
    cases_ += "  - {" + joined(keys) + "}\n";
    if (!kernel.file.empty()) {
      const std::string path =
          fs::proximate(kernel.file, fs::absolute(options_.output).parent_path());
      add_once(kernel.from_plugin ? plugins_ : files_,
               literal(kernel.from_plugin ? path : path + ":" + kernel.offer.name));
    }
    const auto list = [](const char* key, const Strings& items) {
      return items.empty() ? "" : fmt::format("{}: [{}]\n", key, joined(items));
    };
    replace_file(
        options_.output,
        fmt::format("# The fastest parameters that `runner tune` found on {}.\n{}{}cases:\n{}",
                    printable(bench_.device().name), list("kernel", files_),
                    list("plugin", plugins_), cases_));
  }

  const TuneOptions& options_;
  Bench bench_;
  std::map<Task, std::vector<Setup>> setups_;
  Strings files_, plugins_;
  std::string cases_;
  bool all_found_ = true;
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
  command.options.push_back({"--format", "FORMAT",
                             "For the finalists' records on standard output (table)",
                             &options->format});
  return command;
}

}  // namespace runner
