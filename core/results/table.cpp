#include <spdlog/fmt/fmt.h>

#include <map>

#include "backends/traits.hpp"
#include "results/formats.hpp"
#include "results/task_text.hpp"
#include "results/text_table.hpp"

namespace gemmlab {
namespace {

// Four significant digits, and never an exponent.
std::string figure(const Json& value) {
  if (value.is_null()) return {};
  const double number = value.get<double>();
  return fmt::format(
      "{:.{}f}", number,
      std::clamp(3 - static_cast<int>(std::floor(std::log10(std::max(number, 1e-9)))), 0, 6));
}

std::string over_copy(const Record& record) {
  if (!record.contains("gbs") || !record.contains("device_copy_gbs")) return {};
  return fmt::format("{:.3f}",
                     record.at("gbs").get<double>() / record.at("device_copy_gbs").get<double>());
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
  TextTable table({"variant", "params", "dtype", "m x n x k", "settings", "status", ">median ms",
                   ">spread", all_integers ? ">GOP/s" : ">GFLOP/s", ">GB/s", ">vs copy",
                   ">vs vendor", ">cycles", ">FPU use", "note"});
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
    const auto formatted = [&](const char* field, double scale, int decimals, const char* unit) {
      return record.value(field, Json()).is_null()
                 ? ""
                 : fmt::format("{:.{}f}{}", record.at(field).get<double>() * scale, decimals, unit);
    };
    table.add({text("variant"), pairs_text(record.at("params")), text("dtype"), shape_text(record),
               settings, text("status"), modelled ? "" : figure(record.at("median_ms")),
               modelled ? "" : formatted("spread", 100, 1, "%"), figure(record.at("gflops")),
               figure(record.value("gbs", Json())), over_copy(record),
               formatted("vs_vendor", 1, 3, ""),
               modelled ? formatted("cycles_total", 1, 0, "") : "",
               formatted("fpu_use", 100, 1, "%"), note});
  }
  return heading(records.front(), any_emulated) + table.render() +
         (notes.empty() ? "" : "\n" + notes);
}

}  // namespace gemmlab
