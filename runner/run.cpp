// The main job: check and time kernels.
#include <spdlog/spdlog.h>

#include "case_options.hpp"
#include "plan/device_choice.hpp"
#include "progress.hpp"
#include "results/text_table.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct RunOptions {
  CaseOptions cases;
  ResultOptions results;
  bool dry_run = false, compile_only = false;
};

// A login node has no GPU to choose by, so `auto` and `gpu` mean each backend that might be used.
int compile_only(Bench& bench) {
  const std::string wanted = split(lowercase(bench.config().device.text), ':').front();
  Strings done;
  for (const std::string& backend : backend_names()) {
    const bool implied = wanted == "auto" || (wanted == "gpu" && backend != "cpu");
    if (backend != wanted && !(implied && bench.probe(backend).load_error.empty())) continue;
    bench.load_kernels(backend);
    for (const Setup& setup : bench.setups({})) {
      if (!setup.refusal.empty())
        spdlog::warn("{} on {}: {}", setup.kernel->offer.name, backend, setup.refusal);
    }
    done.push_back(backend);
  }
  if (done.empty())
    throw InputError("no backend that was built matches the device {}; see `runner doctor`",
                     shown(wanted));
  spdlog::info("the cache is ready for {}", joined(done));
  return exit_code::kOk;
}

int dry_run(Bench& bench, const std::vector<Task>& tasks, const std::vector<Setup>& setups,
            Format format) {
  Protocol protocol = bench.config().protocol;
  protocol.dry_run = true;
  TextTable table({"variant", "params", "dtype", "m x n x k", "settings", "plan"});
  std::vector<Record> records;
  for (const Task& task : tasks) {
    for (Record& record : bench.run(task, protocol, setups)) {
      // Nothing ran, so nothing may look as if it had passed.
      const bool would_run = record["status"] == status::kPass;
      const std::string plan = would_run ? "would run on " + device_label(bench.device())
                                         : "would not run: " + record["reason"].get<std::string>();
      table.add({record["variant"].get<std::string>(), pairs_text(record["params"]), task.dtype,
                 shape_text(record), pairs_text(record["settings"]), plan});
      record.update({{"status", status::kSkipped},
                     {"reason", "dry run: it " + plan},
                     {"would_run", would_run}});
      records.push_back(std::move(record));
    }
  }
  print_results(format == Format::kTable ? table.render() : render(format, records));
  return exit_code::kOk;
}

int run(const RunOptions& options) {
  Bench bench(options.cases.request());
  if (options.compile_only) return compile_only(bench);
  Output output(options.results.output);
  bench.open_device();
  const std::vector<Setup> setups = bench.setups({});
  const std::vector<Task> tasks = bench.tasks(setups);
  if (options.dry_run)
    return dry_run(bench, tasks, setups, format_named(options.results.output.format));

  run_tasks(
      tasks, [&](const Task& task) { return bench.run(task, bench.config().protocol, setups); },
      output);
  return options.results.exit_status(output.records());
}

}  // namespace

Command run_command() {
  const auto options = std::make_shared<RunOptions>();
  Command command{
      "run",
      "Checks matrix-multiply kernels, and times the right ones beside the vendor's library",
      {},
      [options] { return run(*options); }};
  options->cases.declare(command.options);
  options->results.declare(command.options);
  command.options.push_back(
      {"--dry-run", "", "Print each case, and why it would or would not run", &options->dry_run});
  command.options.push_back({"--compile-only", "",
                             "Fill the kernel cache, as on a login node, and stop",
                             &options->compile_only});
  return command;
}

}  // namespace runner
