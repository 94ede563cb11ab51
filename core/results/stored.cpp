#include "results/stored.hpp"

#include <spdlog/spdlog.h>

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

// Found without parsing, so that they can be parsed one at a time and on all cores.
Slices objects_in_array(std::string_view text, const fs::path& file) {
  Slices objects;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0, start = 0; at < text.size(); ++at) {
    if (in_string && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      in_string = !in_string;
    } else if (!in_string && (text[at] == '{' || text[at] == '[')) {
      if (++depth == 2) start = at;
    } else if (!in_string && (text[at] == '}' || text[at] == ']')) {
      if (--depth == 1) objects.push_back(text.substr(start, at + 1 - start));
    }
  }
  if (depth != 0)
    throw InputError("{}: the JSON array is never closed; the file may be cut short",
                     file.string());
  return objects;
}

const Json& field(const Json& object, const char* name) {
  static const Json none;
  return object.is_object() && object.contains(name) ? object.at(name) : none;
}

double number_or_zero(const Json& value) { return value.is_null() ? 0 : value.get<double>(); }
std::string text_or_empty(const Json& value) {
  return value.is_null() ? "" : value.get<std::string>();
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
  stored.shard = text_or_empty(field(sweep, "shard"));
  stored.has_plan = !field(sweep, "plan").is_null();
  stored.copy_gbs = number_or_zero(field(field(record, "ceilings"), "copy_gbs"));
  stored.peak_gflops =
      number_or_zero(field(field(record, "ceilings"), (stored.dtype + "_gflops").c_str()));
  if (!stored.passed() || field(record, "samples_ms").is_null()) return stored;
  stored.samples_ms = record.at("samples_ms").get<Samples>();
  if (std::ranges::any_of(stored.samples_ms, [](double sample) { return sample <= 0; }))
    throw InputError("a sample is not above 0");
  stored.gflops = stored.emulated ? 0 : number_or_zero(field(record, "gflops"));
  stored.vs_vendor = stored.emulated ? 0 : number_or_zero(field(record, "vs_vendor"));
  stored.is_own_baseline = field(record, "vs_vendor_interval") == Json::array({1, 1});
  return stored;
} catch (const Json::exception& error) {
  const std::string message = error.what();
  throw InputError("this is not a whole record: {}", message.substr(message.find("] ") + 2));
}

std::vector<StoredRecord> read_records(const fs::path& file) {
  const std::string text = read_text_file(file);
  const std::size_t first = text.find_first_not_of(" \t\n");
  const bool is_array = first != std::string::npos && text[first] == '[';
  Slices slices = is_array ? objects_in_array(text, file) : lines_in(text);
  if (!is_array && !slices.empty() && !text.ends_with('\n') && slices.back().starts_with('{') &&
      !Json::accept(slices.back())) {
    spdlog::warn("{}: its last line is cut short, and is left out", file.string());
    slices.pop_back();
  }
  std::vector<StoredRecord> stored(slices.size());
  parallel_for(slices.size(), 10'000, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      try {
        const Json record = Json::parse(slices[at], nullptr, false);
        if (record.is_discarded())
          throw InputError("this is not JSON; results are read from .jsonl and .json files");
        stored[at] = unpack(record);
        stored[at].text = contains(slices[at], "\n") ? to_text(record) : slices[at];
      } catch (const InputError& error) {
        throw InputError("{}:{}: {}", file.string(),
                         1 + std::count(text.data(), &slices[at].front(), '\n'), error.what());
      }
    }
  });
  return stored;
}

std::vector<StoredRecord> read_records(const Strings& files) {
  std::vector<StoredRecord> all;
  for (const std::string& file : files)
    std::ranges::move(read_records(fs::path(file)), std::back_inserter(all));
  if (all.empty()) throw InputError("there are no records in {}", joined(files));
  return all;
}

}  // namespace gemmlab
