#include "report/page.hpp"

#include <spdlog/fmt/fmt.h>

#include "measure/statistics.hpp"
#include "report/figures.hpp"
#include "report/heat_map.hpp"
#include "report/svg.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

constexpr std::size_t kMostPanels = 16;

constexpr const char* kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>gemmlab report</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff; margin: 1rem auto; padding: 0 1rem; max-width: 78rem }
h2, h3, h4 { overflow-wrap: anywhere }
summary { cursor: pointer; margin: .8rem 0 }
.charts { display: grid; gap: 1.2rem 2.5rem; align-items: start; grid-template-columns: repeat(auto-fill, minmax(min(100%, 28rem), 1fr)) }
.charts svg { max-width: 36rem }
.scroll { overflow-x: auto }
caption { font-weight: bold; text-align: left }
table { border-collapse: collapse; font-size: .87rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .5rem; border-bottom: 1px solid #ddd; text-align: left; white-space: nowrap; vertical-align: top }
.heat td, .heat th, td.number { text-align: right }
#cases td:last-child { white-space: normal; min-width: 18rem }
#cases th button { all: unset; cursor: pointer; text-decoration: underline dotted }
#cases th button:focus-visible { outline: 2px solid #0072b2 }
[aria-sort=ascending]::after { content: " ▲" }
[aria-sort=descending]::after { content: " ▼" }
.failure { background: #fde8e4 }
</style>
<h1>gemmlab report</h1>
)";

// The rows are data, and only a page of them is laid out, so that 100,000 stay quick to sort.
constexpr const char* kTable = R"js(<h2>Cases</h2>
<div class="scroll"><table id="cases"><thead><tr></tr></thead><tbody></tbody></table></div>
<p><button id="more"></button></p><noscript>The table needs JavaScript.</noscript>
<script>
const rows = JSON.parse(document.getElementById("rows").textContent);
const columns = ["variant", "params", "case", "device", "status", "median ms", "speed", "unit", "vs vendor", "bits", "reason"];
const table = document.getElementById("cases"), more = document.getElementById("more");
const collator = new Intl.Collator("en", {numeric: true});
let shown = 500;
function draw() {
  table.tBodies[0].replaceChildren();
  for (const row of rows.slice(0, shown)) {
    const line = table.tBodies[0].insertRow();
    if (row[4] !== "pass" && row[4] !== "skipped") line.className = "failure";
    for (const value of row) {
      const cell = line.insertCell();
      cell.textContent = typeof value === "number" ? Number(value.toPrecision(4)) : value;
      if (typeof value === "number") cell.className = "number";
    }
  }
  more.hidden = shown >= rows.length;
  more.textContent = `Show more (${shown} of ${rows.length})`;
}
columns.forEach((name, column) => {
  const heading = table.tHead.rows[0].appendChild(document.createElement("th"));
  const button = heading.appendChild(document.createElement("button"));
  button.textContent = name;
  button.onclick = () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort(({[column]: a}, {[column]: b}) => a === null || b === null ? (a === null) - (b === null)
      : sign * (typeof a === "number" ? a - b : collator.compare(a, b)));
    draw();
  };
});
more.onclick = () => { shown *= 4; draw(); };
draw();
</script></html>
)js";

// Failures first.
std::string table_rows(const std::vector<StoredRecord>& records) {
  const auto figure = [](double value) { return value > 0 ? Json(value) : Json(); };
  Strings rows;
  for (const bool failures : {true, false}) {
    for (const StoredRecord& record : records) {
      if (record.has_failed() != failures) continue;
      const double milliseconds =
          record.samples_ms.empty() || record.emulated ? 0 : median(record.samples_ms);
      const Rate rate = own_rate(record);
      const double speed = rate.of(record);
      const Json row =
          Json::array({record.variant, record.params, record.task,
                       record.device + (record.emulated ? ", emulated" : ""), record.status_name,
                       figure(milliseconds), figure(speed), speed > 0 ? rate.unit : "",
                       figure(record.vs_vendor), figure(record.accuracy_bits), record.reason});
      rows.push_back(replaced(to_text(row), "<", "\\u003c"));
    }
  }
  return "<script type=\"application/json\" id=\"rows\">[" + joined(rows, ",\n") + "]</script>\n";
}

std::string chart_grid(const Strings& charts) {
  return charts.empty() ? "" : "<div class=\"charts\">" + joined(charts, "") + "</div>\n";
}

// One row for each kernel, with the slowest first.
std::string summary_of_ratios(Records records) {
  constexpr std::size_t kMostRows = 24;
  std::erase_if(
      records, [](const StoredRecord* one) { return one->vs_vendor <= 0 || one->is_own_baseline; });
  std::multimap<double, std::string> rows;
  for (const auto& [variant, own] : grouped(records, &StoredRecord::variant)) {
    double logarithms = 0;
    for (const StoredRecord* record : own) logarithms += std::log(record->vs_vendor);
    const double mean = std::exp(logarithms / static_cast<double>(own.size()));
    const auto [worst, best] = std::ranges::minmax(own, {}, &StoredRecord::vs_vendor);
    rows.emplace(mean, fmt::format("<tr><td>{}<td>{}<td>{}<td>{}<td>{}", html_escaped(variant),
                                   own.size(), chart_number(worst->vs_vendor), chart_number(mean),
                                   chart_number(best->vs_vendor)));
  }
  Strings lines;
  for (const auto& [mean, row] : rows) lines.push_back(row);
  lines.resize(std::min(lines.size(), kMostRows));
  return "<div class=\"scroll\"><table><caption>Speed over the "
         "vendor's</caption><tr><th>variant<th>cases<th>worst"
         "<th title=\"geometric\">mean<th>best" +
         joined(lines, "\n") + "</table></div>";
}

// What concerns a device as a whole.
std::string overview_of(const Records& records, const Figures& figures) {
  Strings ratios = figures.ratios_to_vendor(records);
  const Strings accuracy = figures.speed_against_accuracy(records);
  if (ratios.empty()) return chart_grid(accuracy);
  const std::string worst = ratios.front();
  ratios.erase(ratios.begin());
  return chart_grid({worst, "<div>" + summary_of_ratios(records) + "<p>" + joined(accuracy, "") +
                                "</div>"}) +
         (ratios.empty() ? ""
                         : "<details><summary>The better cases</summary>" + chart_grid(ratios) +
                               "</details>\n");
}

std::string panel_section(const std::string& title, const Records& panel, const Figures& figures) {
  Strings charts = figures.speeds(panel);
  std::ranges::move(figures.roofline(panel), std::back_inserter(charts));
  return "<h3>" + html_escaped(title) + "</h3>" + chart_grid(charts) + heat_maps(panel);
}

}  // namespace

std::string report_page(const std::vector<StoredRecord>& records) {
  const Records drawn = with_a_rate(records);
  std::string html = kHead + fmt::format("<p>{} cases, of which {} failed.", records.size(),
                                         std::ranges::count_if(records, &StoredRecord::has_failed));
  if (!drawn.empty())
    html +=
        " Charts of speed show each kernel with its best parameters. A stroke through a point "
        "spans the quartiles.";
  if (std::ranges::any_of(records,
                          [](const StoredRecord& one) { return one.emulated && !one.modelled; }))
    html +=
        " Emulated cases have a verdict but no speed, since their times say nothing about a GPU.";
  html += "</p>\n";
  const Figures figures(drawn);
  std::size_t panels = 0;
  for (const auto& [device, own] : grouped(drawn, &StoredRecord::device)) {
    if (panels < kMostPanels)
      html += "<h2>" + html_escaped(device) + "</h2>" + overview_of(own, figures);
    for (const auto& [title, panel] : grouped(own, panel_title)) {
      if (panels++ < kMostPanels) html += panel_section(title, panel, figures);
    }
  }
  if (panels > kMostPanels) html += "<p>Further devices and types are only in the table.</p>\n";
  return html + table_rows(records) + kTable;
}

std::string first_speed_chart(const std::vector<StoredRecord>& records) {
  const Records drawn = with_a_rate(records);
  if (drawn.empty())
    throw InputError("no record has a speed to draw; emulated and failed ones do not");
  const Records of_device = grouped(drawn, &StoredRecord::device).front().second;
  return Figures(drawn).speeds(grouped(of_device, panel_title).front().second).front();
}

}  // namespace gemmlab
