#include "report/page.hpp"

#include <spdlog/fmt/fmt.h>

#include "measure/statistics.hpp"
#include "report/figures.hpp"

namespace gemmlab {
namespace {

constexpr std::size_t kMostPanels = 16;

constexpr const char* kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>gemmlab report</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff; margin: 1rem auto; padding: 0 1rem; max-width: 78rem }
h2, h3 { overflow-wrap: anywhere }
h3 { font-size: 1rem }
.charts { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(min(100%, 28rem), 1fr)) }
.scroll { overflow-x: auto }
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
const columns = ["variant", "params", "case", "device", "status", "median ms", "GFLOP/s", "vs vendor", "reason"];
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
      const Json row = Json::array({record.variant, record.params, record.task,
                                    record.device + (record.emulated ? ", emulated" : ""),
                                    record.status_name, figure(milliseconds), figure(record.gflops),
                                    figure(record.vs_vendor), record.reason});
      rows.push_back(replaced(to_text(row), "<", "\\u003c"));
    }
  }
  return "<script type=\"application/json\" id=\"rows\">[" + joined(rows, ",\n") + "]</script>\n";
}

}  // namespace

std::string report_page(const std::vector<StoredRecord>& records) {
  std::string html =
      kHead + fmt::format(
                  "<p>{} cases, of which {} failed. Charts show each variant's best "
                  "parameters, with bars between the quartiles.",
                  records.size(), std::ranges::count_if(records, &StoredRecord::has_failed));
  if (std::ranges::any_of(records, &StoredRecord::emulated))
    html +=
        " Emulated cases have a verdict but no speed, since their times say nothing about a GPU.";
  html += "</p>\n";
  std::size_t drawn = 0;
  for (const auto& [title, panel] : panels_of(records)) {
    if (drawn++ == kMostPanels)
      html += "<p>Further devices and settings are only in the table.</p>\n";
    if (drawn > kMostPanels) continue;
    const Chart roofline = roofline_chart(panel);
    html += fmt::format("<h2>{}</h2><div class=\"charts\">{}{}</div>\n{}", html_escaped(title),
                        render_svg(speed_chart("Speed against size", panel)),
                        roofline.series.empty()
                            ? "<p>These records have no ceilings, so there is no roofline.</p>"
                            : render_svg(roofline),
                        heat_maps(panel));
  }
  return html + table_rows(records) + kTable;
}

}  // namespace gemmlab
