// `runner compare`: faster, slower or tie, for each case of two runs.
#include <spdlog/spdlog.h>

#include <set>
#include <unordered_map>

#include "listing.hpp"
#include "measure/statistics.hpp"
#include "results/output.hpp"
#include "results/stored.hpp"
#include "support/errors.hpp"
#include "support/values.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct CompareOptions {
  Strings files;
  std::string threshold = "5", format = "table";
  bool verdict_only = false, fail_on_missing = false;
};

// One side of the comparison. Of several records of a case, the last counts.
struct Side {
  explicit Side(const std::string& file) : records(latest_of_each(read_records(Strings{file}))) {
    for (StoredRecord& record : records) {
      std::string().swap(record.text);
      by_case[record.case_name()] = &record;
      devices.insert(record.device);
    }
  }

  std::vector<StoredRecord> records;
  std::unordered_map<std::string, const StoredRecord*> by_case;
  std::set<std::string> devices;
};

bool has_emulated_time(const StoredRecord& record) {
  return record.emulated && !record.modelled && !record.samples_ms.empty();
}

// A change counts when it is past the threshold, and the samples rule out that there is none.
// With no threshold, times are not compared.
std::string verdict_on(const StoredRecord* before, const StoredRecord* after,
                       std::optional<double> threshold) {
  if (before == nullptr || after == nullptr) return before == nullptr ? "new" : "missing";
  if (!after->passed()) return before->passed() ? "no longer passes" : after->status_name;
  if (!before->passed()) return "now passes";
  if (!threshold) return "passes";
  if (before->samples_ms.empty() || after->samples_ms.empty() || has_emulated_time(*before) ||
      has_emulated_time(*after) || before->emulated != after->emulated)
    return "not comparable";
  const double ratio = median(after->samples_ms) / median(before->samples_ms);
  const Interval interval = ratio_interval(after->samples_ms, before->samples_ms);
  if (ratio > 1 + *threshold && interval.low > 1) return "slower";
  return 1 / ratio > 1 + *threshold && interval.high < 1 ? "faster" : "tie";
}

Json row_for(const StoredRecord* before, const StoredRecord* after,
             std::optional<double> threshold) {
  const auto time_of = [](const StoredRecord* record) {
    return record != nullptr && !record->samples_ms.empty() && !has_emulated_time(*record)
               ? median(record->samples_ms)
               : 0;
  };
  const auto rounded = [](double value) {
    return value > 0 ? Json(std::stod(fmt::format("{:.4g}", value))) : Json();
  };
  return {{"case", (after != nullptr ? after : before)->case_name()},
          {"old_ms", rounded(time_of(before))},
          {"new_ms", rounded(time_of(after))},
          {"speedup", rounded(time_of(after) > 0 ? time_of(before) / time_of(after) : 0)},
          {"verdict", verdict_on(before, after, threshold)},
          {"reason", after != nullptr ? after->reason : ""}};
}

int compare(const CompareOptions& options) {
  if (options.files.size() != 2) throw InputError("name two result files: runner compare OLD NEW");
  const Format format = listing_format(options.format);
  const double percent =
      parse_number({replaced(options.threshold, "%", ""), "--threshold"}, "the threshold");
  if (percent < 0) throw InputError("--threshold: it must be at least 0 percent");
  const Side before(options.files[0]);
  const Side after(options.files[1]);
  const auto listed = [](const Side& side) {
    return printable(joined({side.devices.begin(), side.devices.end()}, "; "));
  };
  if (before.devices != after.devices)
    spdlog::warn("the devices differ: {} before, and {} now", listed(before), listed(after));
  const std::optional<double> threshold =
      options.verdict_only ? std::nullopt : std::optional(percent / 100);
  if (threshold && std::ranges::any_of(after.records, has_emulated_time))
    spdlog::warn("emulated times say nothing about a GPU, so they are not compared");

  std::vector<Json> rows;
  std::size_t shared = 0;
  for (const StoredRecord& record : after.records) {
    if (after.by_case.at(record.case_name()) != &record) continue;
    const auto old = before.by_case.find(record.case_name());
    shared += old != before.by_case.end() ? 1 : 0;
    rows.push_back(
        row_for(old != before.by_case.end() ? old->second : nullptr, &record, threshold));
  }
  for (const StoredRecord& record : before.records) {
    if (before.by_case.at(record.case_name()) == &record &&
        !after.by_case.contains(record.case_name()))
      rows.push_back(row_for(&record, nullptr, threshold));
  }
  if (shared == 0)
    throw InputError("{} and {} have no case in common", options.files[0], options.files[1]);
  print_results(render_rows(format, rows));
  const auto is_regression = [&](const Json& row) {
    const Json& verdict = row.at("verdict");
    return verdict == "slower" || verdict == "no longer passes" ||
           (options.fail_on_missing && verdict == "missing");
  };
  return std::ranges::any_of(rows, is_regression) ? exit_code::kCaseFailed : exit_code::kOk;
}

}  // namespace

Command compare_command() {
  const auto options = std::make_shared<CompareOptions>();
  return {
      "compare",
      "Say which cases are faster or slower than in an earlier run",
      {{"FILES", "", "OLD and NEW results", &options->files},
       {"--threshold", "PERCENT", "A smaller change is a tie (5)", &options->threshold},
       {"--verdict-only", "", "Ignore times, and fail only for a case that no longer passes",
        &options->verdict_only},
       {"--fail-on-missing", "", "Exit 1 if NEW lacks a case of OLD", &options->fail_on_missing},
       {"--format", "FORMAT", "table, csv, json or jsonl (table)", &options->format}},
      [options] { return compare(*options); }};
}

}  // namespace runner
