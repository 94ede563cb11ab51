#include "results/stored.hpp"

#include <unordered_map>
#include <unordered_set>

#include "results/task_text.hpp"
#include "support/errors.hpp"
#include "support/fingerprint.hpp"

namespace gemmlab {
namespace {

const Json& field(const Json& object, const char* name) {
  static const Json none;
  return object.is_object() && object.contains(name) ? object.at(name) : none;
}

double number_or_zero(const Json& value) { return value.is_null() ? 0 : value.get<double>(); }
std::string text_or_empty(const Json& value) {
  return value.is_null() ? "" : value.get<std::string>();
}

std::string versions_in(const Json& provenance) {
  Strings lines;
  const auto add = [&](const std::string& name, const Json& version) {
    if (version.is_string()) lines.push_back(name + "\t" + printable(version.get<std::string>()));
  };
  for (const char* name : {"gemmlab", "toolchain", "runtime", "driver"})
    add(name, field(provenance, name));
  for (const auto& [name, version] : field(provenance, "libraries").items()) add(name, version);
  return joined(lines, "\n");
}

}  // namespace

StoredRecord unpack(const Record& record) {
  if (field(record, "schema").is_null())
    throw InputError("this is not a gemmlab record: it has no schema");
  if (record.at("schema") != kRecordSchema)
    throw InputError("its schema is {}, and this release reads {}", to_text(record.at("schema")),
                     kRecordSchema);
  const auto text = [&](const char* name) { return record.at(name).get<std::string>(); };
  const Json& provenance = field(record, "provenance");
  const Json& sweep = field(record, "sweep");
  StoredRecord stored;
  stored.variant = text("variant");
  stored.params = sorted_pairs(record.at("params"));
  stored.problem = text("problem");
  stored.dtype = text("dtype");
  stored.settings = unusual_pairs(record);
  stored.task = task_name(record, joined(stored.settings, " "));
  std::erase_if(stored.settings,
                [](const std::string& pair) { return pair.starts_with("batch_count="); });
  const Json& settings = record.at("settings");
  stored.batch_count = std::max(1.0, number_or_zero(field(settings, "batch_count")));
  stored.date = text_or_empty(field(provenance, "time")).substr(0, std::size("2000-01-01") - 1);
  stored.versions = versions_in(provenance);
  stored.device = text("device") + " (" + text("backend") + ")";
  stored.status_name = text("status");
  if (const auto* known = std::ranges::find(kStatusNames, stored.status_name);
      known != kStatusNames.end())
    stored.status = static_cast<Status>(known - kStatusNames.begin());
  stored.reason = text_or_empty(field(record, "reason"));
  stored.sizes = {record.at("m").get<double>(), record.at("n").get<double>(),
                  record.at("k").get<double>()};
  stored.emulated = record.at("emulated").get<bool>();
  stored.modelled = field(record, "modelled") == true;
  stored.identity = fingerprint(
      joined({stored.case_name(), stored.problem, stored.device, to_text(field(record, "seed")),
              text_or_empty(field(provenance, "device_arch")),
              text_or_empty(field(provenance, "code_hash"))},
             "\n"));
  stored.sweep = text_or_empty(field(sweep, "id"));
  stored.source = text_or_empty(field(provenance, "source"));
  stored.code_hash = text_or_empty(field(provenance, "code_hash"));
  stored.shard = text_or_empty(field(sweep, "shard"));
  stored.has_plan = !field(sweep, "plan").is_null();
  stored.add(metrics_in(record));
  if (stored.emulated || !stored.passed())
    stored.gflops = stored.gbs = stored.vs_vendor = stored.energy_j = stored.gflop_per_joule = {};
  stored.copy_gbs = number_or_zero(field(field(record, "ceilings"), "copy_gbs"));
  // A complex product has the peak of its parts.
  if (const std::optional<ElementType> type = ElementType::named(stored.dtype))
    stored.peak_gflops =
        number_or_zero(field(field(record, "ceilings"), (type->part().name() + "_gflops").c_str()));
  if (!stored.passed() || field(record, "samples_ms").is_null()) return stored;
  stored.samples_ms = record.at("samples_ms").get<Samples>();
  if (std::ranges::any_of(stored.samples_ms, [](double sample) { return sample <= 0; }))
    throw InputError("a sample is not above 0");
  stored.dtype_of_c = text_or_empty(field(settings, "c_dtype"));
  stored.reads_c = number_or_zero(field(settings, "beta")) != 0 ||
                   number_or_zero(field(settings, "beta_imag")) != 0;
  if (stored.is_sustained()) {
    stored.clock_mhz = number_or_zero(field(field(record, "telemetry"), "clock_mhz"));
    stored.power_w = number_or_zero(field(field(record, "telemetry"), "power_w"));
  }
  stored.is_own_baseline = field(record, "vs_vendor_interval") == Json::array({1, 1});
  return stored;
}

std::vector<StoredRecord> records_in(const JsonFile& file) {
  return file.unpacked([](const Json& record, std::string_view line) {
    StoredRecord stored = unpack(record);
    stored.text = line;
    return stored;
  });
}

std::vector<StoredRecord> latest_records_in(const JsonFile& file) {
  std::vector<StoredRecord> records =
      file.unpacked([](const Json& record, std::string_view /*line*/) { return unpack(record); });
  std::unordered_map<std::string, std::string> latest_code;
  const auto place_of = [](const StoredRecord& record) {
    return record.case_name() + "\n" + record.device + "\n" + record.source;
  };
  for (const StoredRecord& record : records) latest_code[place_of(record)] = record.code_hash;
  std::unordered_set<std::string> settled;
  for (const StoredRecord& record : records) {
    if (!record.may_change()) settled.insert(record.identity);
  }
  std::erase_if(records, [&](const StoredRecord& record) {
    return record.code_hash != latest_code.at(place_of(record)) ||
           (record.may_change() && settled.contains(record.identity));
  });
  return records;
}

std::vector<StoredRecord> read_records(const Strings& files) {
  std::vector<StoredRecord> all;
  for (const std::string& file : files)
    std::ranges::move(records_in(JsonFile(file)), std::back_inserter(all));
  if (all.empty()) throw InputError("there are no records in {}", joined(files));
  return all;
}

}  // namespace gemmlab
