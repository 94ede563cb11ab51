// The main job: check and time kernels.
#include <spdlog/spdlog.h>

#include "cases/case_options.hpp"
#include "cases/result_options.hpp"
#include "cases/resuming.hpp"
#include "plan/device_choice.hpp"
#include "plan/modules.hpp"
#include "results/task_text.hpp"
#include "results/text_table.hpp"
#include "support/errors.hpp"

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
int compile_only(Job& job) {
  const std::string wanted = kind_of_device(job.config().device);
  Strings done;
  bool has_faulty_files = false;
  for (const BackendTraits& backend : all_backends()) {
    const bool implied = wanted == "auto" || (wanted == "gpu" && !backend.is_host);
    if (backend.name != wanted && !implied) continue;
    if (const std::string& error = job.probe(backend).load_error; implied && !error.empty()) {
      spdlog::info("the {} backend is left out: {}", backend.name, error);
      continue;
    }
    has_faulty_files = job.load_kernels(backend).has_faulty_kernels() || has_faulty_files;
    Strings refusals;
    std::vector<Group> groups = job.groups({});
    build_for_shapes(groups);
    for (const Group& group : groups) {
      for (const Setup& setup : group.setups) {
        if (!setup.refusal.empty() && !setup.kernel->is_faulty())
          add_once(refusals, setup.kernel->name + ": " + setup.refusal);
      }
    }
    for (const std::string& refusal : refusals) spdlog::warn("on {}, {}", backend.name, refusal);
    done.push_back(backend.name);
  }
  if (done.empty())
    throw InputError("no backend that was built matches the device {}; see `runner doctor`",
                     shown(wanted));
  spdlog::info("the cache is ready for {}", joined(done));
  return has_faulty_files ? exit_code::kBadInput : exit_code::kOk;
}

// How each of the user's functions is called.
std::string calls_in(const std::vector<Result>& results) {
  Strings lines;
  for (const Result& result : results) {
    const Record record = to_record(result);
    if (!record.contains("call")) continue;
    Strings pairs;
    for (const auto& [parameter, argument] : result.invocation.arguments)
      pairs.push_back(fmt::format("{} = {}", parameter, argument));
    add_once(lines, fmt::format("\n{} is called as {}\n{}", printable(result.variant),
                                printable(record.at("call").get<std::string>()),
                                pairs.empty() ? "" : "  so that " + joined(pairs) + "\n"));
  }
  return joined(lines, "");
}

void dry_run(Sweep& sweep, Protocol protocol, const std::vector<Group>& groups, Format format) {
  protocol.dry_run = true;
  TextTable table({"variant", "params", "dtype", "m x n x k", "settings", "plan"});
  std::vector<Result> results;
  for (const Group& group : groups) {
    for (Result& result : sweep.run(group, protocol)) {
      const std::string plan = result.passed() ? "would run on " + device_label(sweep.device())
                                               : "would not run: " + result.outcome.reason;
      table.add({result.variant, describe(result.params), group.task.dtype.name(),
                 shape_text(group.task.sizes()), unusual_settings(group.task), plan});
      // Nothing ran, so nothing may look as if it had passed.
      result.would_run = result.passed();
      result.outcome.cause = result.passed() ? Cause::kNotRun : result.outcome.likeliest_cause();
      result.outcome.status = Status::kSkipped;
      result.outcome.reason = "dry run: it " + plan;
      results.push_back(std::move(result));
    }
  }
  print_results(format == Format::kTable ? table.render() + calls_in(results)
                                         : render(format, to_records(results)));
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
  JobRequest request = options.cases.request();
  request.gpu_for_each_task = lowercase(options.shard) == "slurm";
  request.on_error = options.compile_only ? OnError::kGoOnWithOthers : options.results.on_error();
  Job job(request);
  if (options.compile_only) return compile_only(job);
  const OutputRequest destination =
      output_for(options.results.output, shard, request.gpu_for_each_task);
  const Format format = format_named(destination.format);
  Output output(destination);
  Sweep& sweep = job.open_device();
  const std::vector<Plan> plans = job.plans({});
  const std::vector<Group> groups = job.groups_of(plans);
  output.set_subjects(subjects_of(plans));
  const Protocol& protocol = job.config().protocol;
  if (options.dry_run) {
    dry_run(sweep, protocol, share_of(groups, shard.value_or(Shard{})), format);
    return job.has_faulty_files() ? exit_code::kBadInput : exit_code::kOk;
  }

  // The device's ceilings are measured only for results that are kept. Under a profiler, their
  // kernels would clutter the trace.
  const bool is_kept =
      !request.in_process && (format != Format::kTable || !destination.file.empty());
  const auto runs_natively = [](const Setup& setup) { return setup.kernel->runs_on_host(); };
  if (is_kept &&
      (!sweep.device().emulated || std::ranges::any_of(groups.front().setups, runs_natively)))
    sweep.measure_ceilings();
  run_sweep(sweep, protocol, groups, shard, output);
  return options.results.exit_status(output.totals(), job.has_faulty_files());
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
