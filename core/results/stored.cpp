#include "results/stored.hpp"

#include <spdlog/spdlog.h>

#include <unordered_map>
#include <unordered_set>

#include "results/json_input.hpp"
#include "results/task_text.hpp"
#include "support/errors.hpp"
#include "support/fingerprint.hpp"
#include "support/parallel.hpp"

namespace gemmlab {
namespace {

using Slices = std::vector<std::string_view>;

Slices lines_in(std::string_view text) {
  Slices lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.find_first_not_of(" \t") != std::string_view::npos) lines.push_back(line);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return lines;
}

const Json& field(const Json& object, const char* name) {
  static const Json none;
  return object.is_object() && object.contains(name) ? object.at(name) : none;
}

double number_or_zero(const Json& value) { return value.is_null() ? 0 : value.get<double>(); }
std::string text_or_empty(const Json& value) {
  return value.is_null() ? "" : value.get<std::string>();
}

std::vector<StoredRecord> records_in_array(const std::string& text, const fs::path& file) {
  std::vector<StoredRecord> stored;
  try {
    const auto take = [&](const Json& record) {
      stored.emplace_back(unpack(record)).text = to_text(record);
    };
    if (parse_json(text, take).is_discarded())
      throw InputError(
          "this is not JSON; the file may be cut short, or hold a NaN or a stray comma");
  } catch (const InputError& error) {
    throw InputError("{}: record {}: {}", file.string(), stored.size() + 1, error.what());
  }
  return stored;
}

std::vector<StoredRecord> records_in_lines(const std::string& text, const fs::path& file) {
  Slices lines = lines_in(text);
  if (!lines.empty() && !text.ends_with('\n') && lines.back().starts_with('{') &&
      !Json::accept(lines.back())) {
    spdlog::warn("{}: its last line is cut short, and is left out", file.string());
    lines.pop_back();
  }
  std::vector<StoredRecord> stored(lines.size());
  parallel_for(lines.size(), 10'000, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      try {
        const Json record = parse_json(lines[at]);
        if (record.is_discarded())
          throw InputError("this is not JSON; results are read from .jsonl and .json files");
        stored[at] = unpack(record);
        stored[at].text = lines[at];
      } catch (const InputError& error) {
        throw InputError("{}:{}: {}", file.string(),
                         1 + std::count(text.data(), &lines[at].front(), '\n'), error.what());
      }
    }
  });
  return stored;
}

}  // namespace

StoredRecord unpack(const Record& record) try {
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
  stored.settings = unusual_settings(record);
  stored.task = task_name(record, stored.settings);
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
  if (stored.emulated || !stored.passed()) stored.gflops = stored.gbs = stored.vs_vendor = {};
  stored.copy_gbs = number_or_zero(field(field(record, "ceilings"), "copy_gbs"));
  stored.peak_gflops =
      number_or_zero(field(field(record, "ceilings"), (stored.dtype + "_gflops").c_str()));
  if (!stored.passed() || field(record, "samples_ms").is_null()) return stored;
  stored.samples_ms = record.at("samples_ms").get<Samples>();
  if (std::ranges::any_of(stored.samples_ms, [](double sample) { return sample <= 0; }))
    throw InputError("a sample is not above 0");
  stored.dtype_of_c = text_or_empty(field(field(record, "settings"), "c_dtype"));
  stored.reads_c = number_or_zero(field(field(record, "settings"), "beta")) != 0;
  stored.is_own_baseline = field(record, "vs_vendor_interval") == Json::array({1, 1});
  return stored;
} catch (const Json::exception& error) {
  const std::string message = error.what();
  throw InputError("this is not a whole record: {}", message.substr(message.find("] ") + 2));
}

std::vector<StoredRecord> read_records(const fs::path& file) {
  const std::string text = read_text_file(file, SIZE_MAX, true);
  const std::size_t first = text.find_first_not_of(" \t\n");
  return first != std::string::npos && text[first] == '[' ? records_in_array(text, file)
                                                          : records_in_lines(text, file);
}

std::vector<StoredRecord> latest_of_each(std::vector<StoredRecord> records) {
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
    std::ranges::move(read_records(fs::path(file)), std::back_inserter(all));
  if (all.empty()) throw InputError("there are no records in {}", joined(files));
  return all;
}

}  // namespace gemmlab
