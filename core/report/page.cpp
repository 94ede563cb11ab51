#include "report/page.hpp"

#include <spdlog/fmt/fmt.h>

#include "measure/statistics.hpp"
#include "report/figures.hpp"
#include "report/heat_map.hpp"
#include "report/summary.hpp"
#include "report/svg.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

constexpr std::size_t kMostPanels = 16;

constexpr const char* kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff; margin: 1rem auto; padding: 0 1rem; max-width: 78rem }
h1, h2, h3, h4, li, dl { overflow-wrap: anywhere }
h1 { font-size: 1.7rem; line-height: 1.2 }
dt { font-weight: bold }
dd { margin-left: 1rem; color: #555 }
ul { padding-left: 1.3rem }
li { margin: .25rem 0 }
nav li { margin: 0 }
a { color: #0072b2 }
summary { cursor: pointer; margin: .8rem 0 }
.charts { display: grid; gap: 1.2rem 2.5rem; align-items: start; grid-template-columns: repeat(auto-fill, minmax(min(100%, 28rem), 1fr)) }
.charts svg { max-width: 36rem }
.scroll { overflow-x: auto }
caption { font-weight: bold; text-align: left }
table { border-collapse: collapse; font-size: .87rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .5rem; border-bottom: 1px solid #ddd; text-align: left; white-space: nowrap; vertical-align: top }
.heat td, .heat th, td.number { text-align: right }
#cases .reason { white-space: normal; min-width: 18rem }
#cases th button { all: unset; cursor: pointer; text-decoration: underline dotted }
#cases th button:focus-visible { outline: 2px solid #0072b2 }
[aria-sort=ascending]::after { content: " ▲" }
[aria-sort=descending]::after { content: " ▼" }
.failure { background: #fde8e4 }
@media (max-width: 30rem) { th, td { padding: .2rem .3rem } }
</style>
)";

constexpr const char* kHowToRead = R"(<p>Only cases that passed have a speed, and a chart shows each
kernel with its best parameters. A shape is m x n x k, and a number before it counts the products of
a batch. A stroke through a point spans the quartiles, and a mean of ratios is geometric.</p>
)";

// The rows are data, and only a page of them is laid out, so that 100,000 stay quick to sort.
constexpr const char* kTable = R"js(<h2 id="all-cases">All cases</h2>
<div class="scroll"><table id="cases"><thead><tr></tr></thead><tbody></tbody></table></div>
<p><button id="more"></button></p><noscript>The table needs JavaScript.</noscript>
<script>
const rows = JSON.parse(document.getElementById("rows").textContent);
const columns = ["variant", "params", "case", "device", "status", "median ms", "speed", "unit", "vs vendor", "bits", "vs paused", "work for a joule", "unit", "MHz", "W", "reason"];
const used = [...columns.keys()].filter((column) => rows.some((row) => row[column]));
const table = document.getElementById("cases"), more = document.getElementById("more");
const collator = new Intl.Collator("en", {numeric: true});
let shown = 500;
function draw() {
  table.tBodies[0].replaceChildren();
  for (const row of rows.slice(0, shown)) {
    const line = table.tBodies[0].insertRow();
    if (row[4] !== "pass" && row[4] !== "skipped") line.className = "failure";
    for (const column of used) {
      const cell = line.insertCell(), value = row[column];
      if (columns[column] === "reason") cell.className = "reason";
      cell.textContent = typeof value === "number" ? Number(value.toPrecision(4)) : value;
      if (typeof value === "number") cell.className = "number";
    }
  }
  more.hidden = shown >= rows.length;
  more.textContent = `Show more (${shown} of ${rows.length})`;
}
used.forEach((column) => {
  const heading = table.tHead.rows[0].appendChild(document.createElement("th"));
  const button = heading.appendChild(document.createElement("button"));
  button.textContent = columns[column];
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
      const Rate of_energy = energy_rate(record);
      const double efficiency = of_energy.of(record);
      const Json row = Json::array(
          {record.variant, record.params, record.task,
           record.device + (record.emulated ? ", emulated" : ""), record.status_name,
           figure(milliseconds), figure(speed), speed > 0 ? rate.unit : "",
           figure(record.vs_vendor), figure(record.accuracy_bits), figure(record.vs_paused),
           figure(efficiency), efficiency > 0 ? of_energy.unit : "", figure(record.clock_mhz),
           figure(record.power_w), record.reason});
      rows.push_back(replaced(to_text(row), "<", "\\u003c"));
    }
  }
  return "<script type=\"application/json\" id=\"rows\">[" + joined(rows, ",\n") + "]</script>\n";
}

// Those after the first `open` are folded away.
std::string chart_grid(const Strings& charts, std::ptrdiff_t open = 6,
                       const char* rest = "More charts") {
  const auto grid = [](auto begin, auto end) {
    return begin == end ? "" : "<div class=\"charts\">" + joined({begin, end}, "") + "</div>\n";
  };
  const auto fold = charts.begin() + std::min(open, std::ssize(charts));
  return grid(charts.begin(), fold) +
         (fold == charts.end() ? ""
                               : fmt::format("<details><summary>{}</summary>{}</details>\n", rest,
                                             grid(fold, charts.end())));
}

// One row for each kernel, with the best first.
std::string table_of_ratios(const Records& records, Measured Metrics::* ratio,
                            const char* caption) {
  constexpr std::size_t kMostRows = 24;
  std::multimap<double, std::string, std::greater<>> rows;
  for (const auto& [variant, own] : grouped(records, &StoredRecord::variant)) {
    if (const std::optional<Ratios> ratios = ratios_of(own, ratio))
      rows.emplace(ratios->mean,
                   fmt::format("<tr><td>{}<td>{}<td>{}<td>{}<td>{}", html_escaped(variant),
                               ratios->count, chart_number(ratios->worst),
                               chart_number(ratios->mean), chart_number(ratios->best)));
  }
  if (rows.empty()) return {};
  Strings lines;
  for (const auto& [mean, row] : rows) lines.push_back(row);
  lines.resize(std::min(lines.size(), kMostRows));
  return fmt::format(
      "<div class=\"scroll\"><table><caption>{}</caption><tr><th>variant<th>cases<th>worst"
      "<th title=\"geometric\">mean<th>best{}</table></div><p>",
      caption, joined(lines, "\n"));
}

// What concerns a device as a whole.
std::string overview_of(const Records& records, const Figures& figures) {
  Strings charts = figures.ratios_to_vendor(records);
  const std::string beside =
      table_of_ratios(records, &Metrics::vs_vendor, "Speed over the vendor's") +
      table_of_ratios(records, &Metrics::efficiency_vs_vendor,
                      "Work for a joule over the vendor's") +
      joined(figures.speed_against_accuracy(records), "");
  charts.insert(charts.begin(), "<div>" + beside + "</div>");
  return chart_grid(charts, 2, "The better cases");
}

std::string charts_of(const Records& panel, const Figures& figures) {
  Strings charts = figures.speeds(panel);
  // The first chart of each kind stays in view.
  for (const Strings& more : {figures.roofline(panel), figures.energies(panel)}) {
    if (more.empty()) continue;
    charts.insert(charts.begin() + 1, more.front());
    charts.insert(charts.end(), more.begin() + 1, more.end());
  }
  return chart_grid(charts) + heat_maps(panel);
}

Records pointers_to(const std::vector<StoredRecord>& records) {
  Records all;
  for (const StoredRecord& record : records) all.push_back(&record);
  return all;
}

std::string usual_title(const Records& all) {
  const auto devices = grouped(all, &StoredRecord::device);
  return "gemmlab report: " +
         (devices.size() == 1 ? devices.front().first : fmt::format("{} devices", devices.size()));
}

}  // namespace

std::string report_page(const std::vector<StoredRecord>& records, const std::string& title) {
  const Records all = pointers_to(records);
  const Records drawn = with_a_rate(all);
  const Figures figures(drawn);
  std::string contents, sections;
  std::size_t headings = 0, panels = 0;
  const auto add_section = [&](int level, const std::string& heading, const std::string& body) {
    sections += fmt::format("<h{0} id=\"part-{1}\">{2}</h{0}>{3}", level, ++headings,
                            html_escaped(heading), body);
    contents += fmt::format("<li><a href=\"#part-{}\">{}</a>", headings, html_escaped(heading));
  };
  for (const auto& [device, own] : grouped(drawn, &StoredRecord::device)) {
    const auto own_panels = grouped(own, panel_title);
    const std::size_t room = kMostPanels - std::min(panels, kMostPanels);
    panels += own_panels.size();
    if (room == 0) break;
    add_section(2, device, overview_of(own, figures));
    contents += "<ul>";
    for (const auto& [heading, panel] :
         std::span(own_panels).first(std::min(room, own_panels.size())))
      add_section(3, heading, charts_of(panel, figures));
    contents += "</ul>\n";
  }
  if (panels > kMostPanels) sections += "<p>Further devices and types are only in the table.</p>\n";
  return fmt::format(
             "{0}<title>{1}</title>\n<h1>{1}</h1>\n{2}<h2>Summary</h2>\n{3}"
             "<h2>Contents</h2>\n<nav><ul>{4}<li><a href=\"#all-cases\">All "
             "cases</a></ul></nav>\n{5}",
             kHead, html_escaped(title.empty() ? usual_title(all) : title), setup_table(all),
             summary_of(all), contents, drawn.empty() ? "" : kHowToRead) +
         sections + table_rows(records) + kTable;
}

std::string first_speed_chart(const std::vector<StoredRecord>& records) {
  const Records drawn = with_a_rate(pointers_to(records));
  if (drawn.empty())
    throw InputError("no record has a speed to draw; emulated and failed ones do not");
  const Records of_device = grouped(drawn, &StoredRecord::device).front().second;
  return Figures(drawn).speeds(grouped(of_device, panel_title).front().second).front();
}

}  // namespace gemmlab
