#include "results/record.hpp"

#include <spdlog/fmt/fmt.h>

#include <array>
#include <ctime>

#include "plan/cases.hpp"
#include "results/task_text.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
  return text.data();
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json provenance(const Setup& setup, const Outcome& outcome, const Site& site) {
  const std::string& hash =
      setup.module.code_hash.empty() ? setup.kernel->offer.code_hash : setup.module.code_hash;
  return {{"time", utc_now()},
          {"host", host_name()},
          {"slurm_job", text_or_null(environment("SLURM_JOB_ID"))},
          {"gemmlab", GEMMLAB_VERSION},
          {"arch", outcome.extras.value("arch", site.device.arch)},
          {"device_arch", site.device.arch},
          {"device_index", site.device.index},
          {"toolchain", site.versions.value("toolchain", Json())},
          {"runtime", site.versions.value("runtime", Json())},
          {"driver", site.versions.value("driver", Json())},
          {"libraries", site.versions.value("libraries", Json::object())},
          {"source", setup.kernel->file.empty() ? setup.kernel->offer.source : setup.kernel->file},
          {"code_hash", text_or_null(hash)}};
}

std::string reason_for(const Setup& setup, const Outcome& outcome) {
  if (!setup.kernel->plain || outcome.status == status::kPass || outcome.status == status::kSkipped)
    return outcome.reason;
  // The runner chose the geometry, so it may be the runner's guess that is wrong.
  return fmt::format(
      "{0}; it was launched with {1}x{1} threads a block, x along columns, and one block for each "
      "{2}x{2} entries (block={1} tile={2})",
      outcome.reason, setup.params.at("block"), setup.params.at("tile"));
}

}  // namespace

Record make_record(const Task& task, const Setup& setup, const Outcome& outcome,
                   const Samples& baseline, const Site& site) {
  const bool emulated = site.device.emulated && !setup.kernel->offer.host;
  Record record{{"schema", kRecordSchema}, {"variant", setup.kernel->offer.name}};
  record.update(task_fields(task, setup.params));
  const bool uses_threads = setup.kernel->offer.host || outcome.extras.contains("cycles_core");
  if (task.settings.threads == 1 && !uses_threads) record["settings"].erase("threads");
  record.update({{"backend", site.device.backend},
                 {"device", site.device.name},
                 {"emulated", emulated},
                 {"status", outcome.status},
                 {"reason", text_or_null(reason_for(setup, outcome))}});
  for (const char* field :
       {"samples_ms", "median_ms", "spread", "gflops", "vs_vendor", "vs_vendor_interval"})
    record[field] = nullptr;

  // The only place that gives a speed, so the only place that must never give one to a failure.
  const Samples& samples = outcome.samples_ms;
  if (outcome.status == status::kPass && !samples.empty()) {
    record["samples_ms"] = samples;
    record["median_ms"] = median(samples);
    record["spread"] = spread(samples);
    const Problem& problem = problem_named(task.problem);
    if (!emulated && problem.operations(task) > 0)
      record["gflops"] = problem.operations(task) / median(samples) / 1e6;
    if (!emulated && problem.bytes_moved(task) > 0)
      record["gbs"] = problem.bytes_moved(task) / median(samples) / 1e6;
    if (!emulated && !baseline.empty()) {
      const Interval interval = setup.kernel->offer.name == kBaseline
                                    ? Interval{1, 1}
                                    : ratio_interval(baseline, samples);
      record["vs_vendor"] = median(baseline) / median(samples);
      record["vs_vendor_interval"] = {interval.low, interval.high};
    }
  }
  for (const auto& [field, value] : outcome.extras.items()) {
    if (field != "arch") record[field] = value;
  }
  if (!emulated && !site.ceilings.empty()) record["ceilings"] = site.ceilings;
  record["provenance"] = provenance(setup, outcome, site);
  return record;
}

bool is_failure(const Record& record) {
  return record.at("status") != status::kPass && record.at("status") != status::kSkipped;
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
