#include "results/record.hpp"

#include <spdlog/fmt/fmt.h>

#include "results/finding_text.hpp"
#include "results/sweep_plan.hpp"
#include "results/task_text.hpp"

namespace gemmlab {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
void add_metrics(Record& record, const Result& result) {
  const Outcome& outcome = result.outcome;
  const bool is_timed = outcome.metrics.median_ms.is_known();
  record["samples_ms"] = is_timed ? Json(outcome.samples_ms) : Json();
  for (const Metric& metric : all_metrics()) {
    const Measured value = outcome.metrics.*metric.member;
    if (metric.is_in_every_record) record[metric.name] = nullptr;
    if (value.is_known())
      record[metric.name] = metric.is_whole ? Json(std::llround(value)) : Json(double{value});
  }
  const std::optional<Interval>& interval = result.vs_vendor_interval;
  record["vs_vendor_interval"] = interval ? Json{interval->low, interval->high} : Json();
  if (is_timed && outcome.timing) record["timing"] = name_of(*outcome.timing);
}

// Of several kernels, the one with the most registers a block is taken for the main one.
Json resources_of(const std::vector<KernelUse>& kernels) {
  const KernelUse& main = *std::ranges::max_element(
      kernels, {}, [](const KernelUse& use) { return use.registers * use.block_threads; });
  return {{"kernel", demangled(main.symbol)},    {"kernels", kernels.size()},
          {"block_threads", main.block_threads}, {"registers", main.registers},
          {"shared_bytes", main.shared_bytes},   {"spill_bytes", main.spill_bytes},
          {"occupancy", main.occupancy}};
}

void add_findings(Record& record, const Outcome& outcome) {
  if (outcome.draw != 0) record["draw"] = outcome.draw;
  if (!outcome.warnings.empty()) record["warning"] = joined(outcome.warnings, "; ");
  if (const auto& worst = outcome.worst_entry)
    record["worst_entry"] = {{"expected", worst->expected}, {"got", worst->got}};
  const Sensors& sensors = outcome.sensors;
  if (sensors.clock_mhz.is_known())
    record["telemetry"]["clock_mhz"] = std::llround(sensors.clock_mhz);
  if (sensors.power_w.is_known()) record["telemetry"]["power_w"] = double{sensors.power_w};
  if (!sensors.throttling.empty()) record["telemetry"]["throttling"] = sensors.throttling;
  if (outcome.metrics.cycles_total.is_known())
    record.update({{"cycle_counter", outcome.cycle_counter}, {"modelled", outcome.is_modelled}});
  if (outcome.reported) record["reported"] = to_object(*outcome.reported);
  if (!outcome.kernels.empty()) record["resources"] = resources_of(outcome.kernels);
}

void add_accesses(Record& record, const AccessReport& report) {
  if (!report.omission.empty()) {
    record["accesses_unchecked"] = report.omission;
    return;
  }
  record["findings"] = Json::array();
  for (const AccessFinding& finding : report.findings)
    record["findings"].push_back(finding_json(finding));
}

Json provenance_of(const Result& result) {
  const Provenance& from = result.provenance;
  const Json platform = to_object(from.versions.platform);
  Json provenance{{"time", from.time},
                  {"host", from.host},
                  {"slurm_job", text_or_null(from.slurm_job)},
                  {"gemmlab", GEMMLAB_VERSION},
                  {"arch", result.outcome.arch.empty() ? result.device.arch : result.outcome.arch},
                  {"device_arch", result.device.arch},
                  {"device_index", result.device.index},
                  {"toolchain", text_or_null(from.versions.toolchain)},
                  {"runtime", platform.value("runtime", Json())},
                  {"driver", platform.value("driver", Json())},
                  {"libraries", to_object(from.versions.libraries)},
                  {"source", from.source},
                  {"code_hash", text_or_null(from.code_hash)}};
  for (const auto& [name, words] : {std::pair("include", from.flags.includes),
                                    {"define", from.flags.defines},
                                    {"cflags", from.flags.cflags_and_sources()}}) {
    if (!words.empty()) provenance[name] = words;
  }
  return provenance;
}

void add_invocation(Record& record, const Result& result) {
  const Invocation& invocation = result.invocation;
  if (invocation.call.empty()) return;
  const bool is_guessed =
      result.execution == Execution::kGuessedLaunch && result.params.contains("tile");
  record["call"] = is_guessed ? invocation.with_launch(result.params) : invocation.call;
  for (const auto& [parameter, argument] : invocation.arguments)
    record["arguments"][parameter] = argument;
}

}  // namespace

Record to_record(const Result& result) {
  Record record{{"schema", kRecordSchema}, {"variant", result.variant}};
  record.update(task_fields(
      result.task, result.params,
      result.execution == Execution::kHost || result.outcome.metrics.cycles_total.is_known()));
  record.update({{"backend", result.device.backend},
                 {"device", result.device.name},
                 {"emulated", result.is_emulated()},
                 {"status", name_of(result.outcome.status)},
                 {"cause", text_or_null(name_of(result.outcome.likeliest_cause()))},
                 {"reason", text_or_null(result.outcome.reason)}});
  add_metrics(record, result);
  add_findings(record, result.outcome);
  if (result.outcome.accesses) add_accesses(record, *result.outcome.accesses);
  if (!result.ceilings.empty()) record["ceilings"] = to_object(result.ceilings);
  add_invocation(record, result);
  record["provenance"] = provenance_of(result);
  if (!result.repeat.empty()) record["repeat"] = result.repeat;
  if (result.would_run) record["would_run"] = *result.would_run;
  if (result.shard) record["sweep"] = sweep_field(*result.shard);
  return record;
}

std::vector<Record> to_records(const std::vector<Result>& results) {
  std::vector<Record> records;
  std::ranges::transform(results, std::back_inserter(records), to_record);
  return records;
}

Metrics metrics_in(const Record& record) {
  Metrics metrics;
  for (const Metric& metric : all_metrics()) {
    if (const auto found = record.find(metric.name); found != record.end() && !found->is_null())
      metrics.*metric.member = found->get<double>();
  }
  return metrics;
}

std::string shape_text(const Record& record) {
  return fmt::format("{}x{}x{}", to_text(record.at("m")), to_text(record.at("n")),
                     to_text(record.at("k")));
}

std::string pairs_text(const Json& object) {
  Strings pairs;
  for (const auto& [name, value] : object.items()) {
    const std::string text =
        value.is_number_float() ? fmt::format("{}", value.get<double>()) : to_text(value);
    pairs.push_back(name + "=" + (value.is_string() ? value.get<std::string>() : text));
  }
  return joined(pairs, " ");
}

}  // namespace gemmlab
