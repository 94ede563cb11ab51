#include <spdlog/fmt/fmt.h>

#include <map>

#include "backends/traits.hpp"
#include "results/formats.hpp"
#include "results/task_text.hpp"
#include "results/text_table.hpp"

namespace gemmlab {
namespace {

std::string cell_of(const Metric& metric, const Metrics& metrics, bool is_modelled) {
  using enum Metric::Shown;
  const Measured own = metrics.*metric.member;
  const Measured first = metric.dividend != nullptr ? metrics.*metric.dividend : own;
  if (!own.is_known() || !first.is_known() ||
      metric.shown == (is_modelled ? kUnlessModelled : kIfModelled))
    return {};
  const double number =
      (metric.dividend != nullptr ? first / own : double{own}) * (metric.is_share ? 100 : 1);
  // Never with an exponent.
  const int for_four_digits =
      std::clamp(3 - static_cast<int>(std::floor(std::log10(std::max(number, 1e-9)))), 0, 6);
  return fmt::format("{:.{}f}{}", number, metric.decimals >= 0 ? metric.decimals : for_four_digits,
                     metric.is_share ? "%" : "");
}

void add_figures(Strings& cells, const Record& record, bool is_modelled) {
  const Metrics metrics = metrics_in(record);
  for (const Metric& metric : all_metrics()) {
    if (!metric.heading.empty()) cells.push_back(cell_of(metric, metrics, is_modelled));
  }
  for (const char* sensor : {"/telemetry/clock_mhz", "/telemetry/power_w"}) {
    const double mean = metrics.is_sustained() ? record.value(Json::json_pointer(sensor), 0.0) : 0;
    cells.push_back(mean > 0 ? fmt::format("{:.0f}", mean) : "");
  }
}

std::string heading(const Record& record, bool any_emulated) {
  const auto text = [&](const char* path) {
    return record.value(Json::json_pointer(path), std::string());
  };
  if (text("/backend") != host_backend().name)
    return fmt::format("{} ({}, {})\n\n", text("/device"), text("/backend"),
                       text("/provenance/arch"));
  return fmt::format(
      "{} ({}){}\n\n", text("/device"), text("/backend"),
      any_emulated
          ? "\nAn emulated kernel is really checked, but its time says nothing about a GPU."
          : "");
}

}  // namespace

std::string render_table(std::span<const Record> records) {
  if (records.empty()) return {};
  const bool all_integers = std::ranges::all_of(records, [](const Record& record) {
    const auto type = ElementType::named(record.at("dtype").get<std::string>());
    return type && type->is_integer();
  });
  Strings headings{"variant", "params", "dtype", "m x n x k", "settings", "status"};
  for (const Metric& metric : all_metrics()) {
    if (!metric.heading.empty())
      headings.push_back(">" + replaced(metric.heading, "FLOP", all_integers ? "OP" : "FLOP"));
  }
  headings.insert(headings.end(), {">MHz", ">W", "note"});
  TextTable table(headings);
  std::map<std::string, std::size_t> note_numbers;
  std::string notes;
  std::string last_task;
  bool any_emulated = false;
  for (const Record& record : records) {
    const auto text = [&](const char* field) { return record.at(field).get<std::string>(); };
    const std::string settings = unusual_settings(record);
    const std::string task = task_name(record, settings);
    if (!last_task.empty() && last_task != task) table.add_gap();
    last_task = task;

    const bool modelled = record.value("modelled", false);
    const bool emulated =
        record.at("emulated").get<bool>() && text("status") == name_of(Status::kPass) && !modelled;
    any_emulated = any_emulated || emulated;
    // A GPU's kernel that was timed by the host's clock is marked, as its time includes the host's
    // overhead and the others' times do not.
    const bool has_waited = record.value("timing", "") == name_of(Timing::kHostClock) &&
                            text("backend") != host_backend().name;
    std::string note = modelled     ? "modelled"
                       : emulated   ? "emulated"
                       : has_waited ? "host clock"
                                    : "";
    const char* remark = record.at("reason").is_null() ? "warning" : "reason";
    if (record.contains(remark)) {
      const auto [place, is_new] =
          note_numbers.try_emplace(text("variant") + ": " + text(remark), note_numbers.size() + 1);
      note = trimmed(fmt::format("{} [{}]", note, place->second));
      if (is_new) notes += fmt::format("[{}] {}\n", place->second, printable(place->first));
    }
    Strings cells{text("variant"), pairs_text(record.at("params")),
                  text("dtype"),   shape_text(record),
                  settings,        text("status")};
    add_figures(cells, record, modelled);
    cells.push_back(note);
    table.add(cells);
  }
  return heading(records.front(), any_emulated) + table.render() +
         (notes.empty() ? "" : "\n" + notes);
}

}  // namespace gemmlab
