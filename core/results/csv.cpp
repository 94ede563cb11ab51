#include "results/formats.hpp"
#include "results/task_text.hpp"

namespace gemmlab {
namespace {

// Each setting and metric has a fixed column number, and these columns fill the places between, in
// order. Scripts may count columns, so new ones go at the end. Each word is a path into the record,
// and its last part is the heading.
constexpr const char* kOtherColumns =
    "schema variant problem dtype m n k params seed backend device emulated status reason "
    "vs_vendor_interval samples_ms reported resources telemetry/clock_mhz telemetry/power_w "
    "telemetry/throttling provenance/time provenance/host provenance/slurm_job provenance/gemmlab "
    "provenance/arch provenance/toolchain provenance/runtime provenance/driver "
    "provenance/libraries provenance/source provenance/code_hash cycle_counter modelled timing "
    "call provenance/include provenance/define provenance/cflags draw warning cause";

// A record from before a setting existed had its default.
Json implied_value(const Record& record, const std::string& column) {
  const Setting* setting = find_setting(column);
  const bool is_implied = setting != nullptr &&
                          (setting->place == Setting::Place::kWhereTaken ||
                           setting->place == Setting::Place::kIfUnusual) &&
                          setting->is_taken_by(record.value("problem", ""));
  return is_implied ? json_of(setting->of({})) : Json();
}

std::vector<Json::json_pointer> make_columns() {
  const Strings others = split(kOtherColumns, ' ');
  std::vector<Json::json_pointer> columns(
      others.size() + all_settings().size() +
      std::ranges::count_if(all_metrics(), [](const Metric& one) { return one.column >= 0; }));
  for (const Metric& metric : all_metrics()) {
    if (metric.column >= 0) columns.at(metric.column) = Json::json_pointer("/" + metric.name);
  }
  for (const Setting& setting : all_settings()) columns.at(setting.column) = field_of(setting);
  std::size_t next = 0;
  for (Json::json_pointer& column : columns) {
    if (column.empty()) column = Json::json_pointer("/" + others.at(next++));
  }
  return columns;
}

}  // namespace

std::string csv_cell(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_number() || value.is_boolean()) return to_text(value);
  std::string text;
  if (value.is_array()) {
    for (const Json& item : value) text += (text.empty() ? "" : " ") + to_text(item);
  } else {
    text = value.is_object() ? pairs_text(value) : value.get<std::string>();
  }
  const std::string start = trimmed(text).substr(0, 1);
  if (!start.empty() && (contains("=+-@", start) || text[0] == '\t' || text[0] == '\r'))
    text.insert(0, 1, '\'');
  return text.find_first_of(",;\"\n\r\t") == std::string::npos
             ? text
             : '"' + replaced(text, "\"", "\"\"") + '"';
}

std::string render_csv(std::span<const Record> records) {
  Strings cells;
  static const std::vector<Json::json_pointer> pointers = make_columns();
  for (const Json::json_pointer& pointer : pointers) cells.push_back(pointer.back());
  std::string text = joined(cells, ",") + '\n';
  for (const Record& record : records) {
    cells.clear();
    for (const Json::json_pointer& pointer : pointers)
      cells.push_back(csv_cell(record.contains(pointer) ? record.at(pointer)
                                                        : implied_value(record, pointer.back())));
    text += joined(cells, ",") + '\n';
  }
  return text;
}

}  // namespace gemmlab
