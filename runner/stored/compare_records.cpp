// The time or the energy of each case, in two runs.
#include <spdlog/spdlog.h>

#include <set>
#include <unordered_map>

#include "measure/statistics.hpp"
#include "results/stored.hpp"
#include "stored/comparison.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

namespace {

// One side of the comparison. Of several records of a case, the last counts.
struct Side {
  Side(const JsonFile& file, const Comparing& how) : records(latest_records_in(file)) {
    if (records.empty()) throw InputError("there are no records in {}", file.path.string());
    for (const StoredRecord& record : records) {
      by_case[record.case_name()] = &record;
      devices.insert(record.device);
    }
    if (how.aim == Aim::kEnergy && std::ranges::any_of(records, &StoredRecord::passed) &&
        std::ranges::max(records, {}, &Metrics::energy_j).energy_j == 0)
      throw InputError("{} has no energies; they come from --sustained, on a GPU with a sensor",
                       file.path.string());
  }

  [[nodiscard]] const StoredRecord* find(const StoredRecord& like) const {
    const auto found = by_case.find(like.case_name());
    return found == by_case.end() ? nullptr : found->second;
  }

  std::vector<StoredRecord> records;
  std::unordered_map<std::string, const StoredRecord*> by_case;
  std::set<std::string> devices;
};

bool has_emulated_time(const StoredRecord& record) {
  return record.emulated && !record.modelled && !record.samples_ms.empty();
}

// The milliseconds or joules of a launch, or 0.
double cost_of(const StoredRecord* record, Aim aim) {
  if (record == nullptr || record->samples_ms.empty() || has_emulated_time(*record)) return 0;
  return aim == Aim::kEnergy ? double{record->energy_j} : median(record->samples_ms);
}

// A change counts when it is past the threshold, and the samples rule out that there is none. An
// energy has no samples.
std::string verdict_on(const StoredRecord* before, const StoredRecord* after,
                       const Comparing& how) {
  if (before == nullptr || after == nullptr) return before == nullptr ? "new" : "missing";
  if (!after->passed()) return before->passed() ? "no longer passes" : after->status_name;
  if (!before->passed()) return "now passes";
  if (how.verdict_only) return "passes";
  const double old_cost = cost_of(before, how.aim), new_cost = cost_of(after, how.aim);
  if (old_cost == 0 || new_cost == 0 || before->emulated != after->emulated)
    return "not comparable";
  const double ratio = new_cost / old_cost, most = 1 + how.threshold.value_or(0.05);
  if (how.aim == Aim::kEnergy) return ratio > most ? "worse" : 1 / ratio > most ? "better" : "tie";
  const Interval interval = ratio_interval(after->samples_ms, before->samples_ms);
  if (ratio > most && interval.low > 1) return "slower";
  return 1 / ratio > most && interval.high < 1 ? "faster" : "tie";
}

Json row_for(const StoredRecord* before, const StoredRecord* after, const Comparing& how) {
  const auto rounded = [](double value) {
    return value > 0 ? Json(std::stod(fmt::format("{:.4g}", value))) : Json();
  };
  const double old_cost = cost_of(before, how.aim), new_cost = cost_of(after, how.aim);
  const bool is_energy = how.aim == Aim::kEnergy;
  return {{"case", (after != nullptr ? after : before)->case_name()},
          {is_energy ? "old_j" : "old_ms", rounded(old_cost)},
          {is_energy ? "new_j" : "new_ms", rounded(new_cost)},
          {is_energy ? "gain" : "speedup", rounded(new_cost > 0 ? old_cost / new_cost : 0)},
          {"verdict", verdict_on(before, after, how)},
          {"reason", after != nullptr ? after->reason : ""}};
}

}  // namespace

std::vector<Json> compare_records(JsonFile old_file, JsonFile new_file, const Comparing& how) {
  // Each text is freed as soon as it has been read.
  const Side before(JsonFile(std::move(old_file)), how);
  const Side after(JsonFile(std::move(new_file)), how);
  const auto listed = [](const Side& side) {
    return printable(joined({side.devices.begin(), side.devices.end()}, "; "));
  };
  if (before.devices != after.devices)
    spdlog::warn("the devices differ: {} before, and {} now", listed(before), listed(after));
  if (!how.verdict_only && std::ranges::any_of(after.records, has_emulated_time))
    spdlog::warn("emulated times say nothing about a GPU, so they are not compared");

  std::vector<Json> rows;
  for (const StoredRecord& record : after.records) {
    if (after.find(record) == &record) rows.push_back(row_for(before.find(record), &record, how));
  }
  for (const StoredRecord& record : before.records) {
    if (before.find(record) == &record && after.find(record) == nullptr)
      rows.push_back(row_for(&record, nullptr, how));
  }
  return rows;
}

}  // namespace runner
