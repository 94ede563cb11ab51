// The main job: check and time kernels.
#include <spdlog/spdlog.h>

#include "case_options.hpp"
#include "plan/device_choice.hpp"
#include "plan/modules.hpp"
#include "results/task_text.hpp"
#include "results/text_table.hpp"
#include "support/errors.hpp"
#include "sweep.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct RunOptions {
  CaseOptions cases;
  ResultOptions results;
  std::string shard;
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
    Strings refusals;
    std::vector<Group> groups = bench.groups({});
    build_for_shapes(groups);
    for (const Group& group : groups) {
      for (const Setup& setup : group.setups) {
        if (!setup.refusal.empty())
          add_once(refusals, setup.kernel->offer.name + ": " + setup.refusal);
      }
    }
    for (const std::string& refusal : refusals) spdlog::warn("on {}, {}", backend, refusal);
    done.push_back(backend);
  }
  if (done.empty())
    throw InputError("no backend that was built matches the device {}; see `runner doctor`",
                     shown(wanted));
  spdlog::info("the cache is ready for {}", joined(done));
  return exit_code::kOk;
}

int dry_run(Bench& bench, const std::vector<Group>& groups, Format format) {
  Protocol protocol = bench.config().protocol;
  protocol.dry_run = true;
  TextTable table({"variant", "params", "dtype", "m x n x k", "settings", "plan"});
  std::vector<Record> records;
  for (const auto& [task, setups] : groups) {
    for (Record& record : bench.run(task, protocol, setups)) {
      // Nothing ran, so nothing may look as if it had passed.
      const bool would_run = record["status"] == status::kPass;
      const std::string plan = would_run ? "would run on " + device_label(bench.device())
                                         : "would not run: " + record["reason"].get<std::string>();
      table.add({record["variant"].get<std::string>(), pairs_text(record["params"]), task.dtype,
                 shape_text(record), unusual_settings(record), plan});
      record.update({{"status", status::kSkipped},
                     {"reason", "dry run: it " + plan},
                     {"would_run", would_run}});
      records.push_back(std::move(record));
    }
  }
  print_results(format == Format::kTable ? table.render() : render(format, records));
  return exit_code::kOk;
}

OutputRequest output_for(OutputRequest request, const std::optional<Shard>& shard,
                         bool from_slurm) {
  const bool has_mark = contains(request.file, "{shard}");
  if (has_mark && !shard) throw InputError("--output: {{shard}} needs --shard");
  if (from_slurm && !has_mark && !request.file.empty())
    throw InputError("--output: every task would write {}; put {{shard}} in its name",
                     request.file);
  if (shard) request.file = replaced(request.file, "{shard}", std::to_string(shard->index));
  return request;
}

int run(const RunOptions& options) {
  const std::optional<Shard> shard =
      options.shard.empty() ? std::nullopt : std::optional(Shard::parse(options.shard));
  BenchRequest request = options.cases.request();
  request.gpu_for_each_task = lowercase(options.shard) == "slurm";
  Bench bench(request);
  if (options.compile_only) return compile_only(bench);
  const OutputRequest destination =
      output_for(options.results.output, shard, request.gpu_for_each_task);
  const Format format = format_named(destination.format);
  Output output(destination);
  bench.open_device();
  const std::vector<Group> sweep = bench.groups({});
  if (options.dry_run) return dry_run(bench, share_of(sweep, shard.value_or(Shard{})), format);

  // They are for results that are kept, and would only be noise in a profiler.
  const bool is_kept =
      !request.in_process && (format != Format::kTable || !destination.file.empty());
  const auto runs_natively = [](const Setup& setup) { return setup.kernel->offer.host; };
  if (is_kept &&
      (!bench.device().emulated || std::ranges::any_of(sweep.front().setups, runs_natively)))
    bench.measure_ceilings();
  run_sweep(bench, sweep, shard, output);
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
  command.options.push_back({"--resume", "", "Run only what that .jsonl file lacks",
                             &options->results.output.resume, "Results"});
  command.options.push_back({"--shard", "I/N|slurm",
                             "Run one share of the sweep; {shard} in --output becomes I",
                             &options->shard});
  command.options.push_back(
      {"--dry-run", "", "Print each case, and why it would or would not run", &options->dry_run});
  command.options.push_back({"--compile-only", "",
                             "Fill the kernel cache, as on a login node, and stop",
                             &options->compile_only});
  return command;
}

}  // namespace runner
