#include "results/formats.hpp"

namespace gemmlab {
namespace {

// Scripts may count columns, so new ones go at the end. A column is named by its last part.
const Strings& columns() {
  static const Strings paths{"/schema",
                             "/variant",
                             "/problem",
                             "/dtype",
                             "/m",
                             "/n",
                             "/k",
                             "/params",
                             "/settings/alpha",
                             "/settings/beta",
                             "/settings/pad",
                             "/settings/inputs",
                             "/settings/cache",
                             "/seed",
                             "/backend",
                             "/device",
                             "/emulated",
                             "/status",
                             "/reason",
                             "/median_ms",
                             "/spread",
                             "/gflops",
                             "/vs_vendor",
                             "/vs_vendor_interval",
                             "/samples_ms",
                             "/error_rms",
                             "/error_max_units",
                             "/check_s",
                             "/reported",
                             "/resources",
                             "/telemetry/clock_mhz",
                             "/telemetry/power_w",
                             "/telemetry/throttling",
                             "/provenance/time",
                             "/provenance/host",
                             "/provenance/slurm_job",
                             "/provenance/gemmlab",
                             "/provenance/arch",
                             "/provenance/toolchain",
                             "/provenance/runtime",
                             "/provenance/driver",
                             "/provenance/libraries",
                             "/provenance/source",
                             "/provenance/code_hash",
                             "/settings/batch",
                             "/settings/threads",
                             "/bits",
                             "/signed",
                             "/stack_size",
                             "/nc",
                             "/na",
                             "/nb",
                             "/sorted",
                             "/padded",
                             "/offset",
                             "/gbs",
                             "/device_copy_gbs",
                             "/copy_in_ms",
                             "/copy_in_gbs",
                             "/errors",
                             "/checksum",
                             "/cycles_core",
                             "/cycles_total",
                             "/cycle_counter",
                             "/modelled",
                             "/fpu_use"};
  return paths;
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
  std::vector<Json::json_pointer> pointers;
  for (const std::string& path : columns()) {
    pointers.emplace_back(path);
    cells.push_back(pointers.back().back());
  }
  std::string text = joined(cells, ",") + '\n';
  for (const Record& record : records) {
    cells.clear();
    for (const Json::json_pointer& pointer : pointers)
      cells.push_back(record.contains(pointer) ? csv_cell(record.at(pointer)) : "");
    text += joined(cells, ",") + '\n';
  }
  return text;
}

}  // namespace gemmlab
