// One page, with no script and nothing to fetch.
#include <spdlog/fmt/fmt.h>

#include "profile/hotspots.hpp"
#include "profile/traffic.hpp"

namespace gemmlab {
namespace {

constexpr const char* kPageStart = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>gemmlab hotspots</title>
<style>
:root { color-scheme: light dark; font: 15px system-ui, sans-serif }
body { margin: 1.5rem }
h2, h3 { overflow-wrap: anywhere }
h3 { font: 600 .9rem ui-monospace, monospace }
.scroll { overflow-x: auto }
table { border-collapse: collapse }
th, td { padding: 0 .6rem; text-align: right; white-space: pre }
.causes th, .causes td { padding: .2rem .6rem; border-bottom: 1px solid #8884 }
.source { font: .82rem/1.45 ui-monospace, monospace; min-width: 100% }
.source .cause, .source td:last-child, .causes th:first-child { text-align: left }
.source td:nth-last-child(2) { color: #888 }
.source td:last-child { width: 100% }
.source .advice td { white-space: normal; font: 600 .85rem system-ui, sans-serif; padding-block: .2rem }
</style>
<h1>Hotspots</h1>
)";

std::string heat(double share) {
  return fmt::format(" style=\"background:rgba(240,90,30,{:.2f})\"", 0.6 * std::sqrt(share));
}

std::string causes_table(const std::vector<Hotspots>& all) {
  std::string html = "<div class=\"scroll\"><table class=\"causes\"><tr><th>time by cause";
  for (std::size_t i = 0; i < all.size(); ++i)
    html +=
        fmt::format("<th><a href=\"#trace{}\">{}</a>", i, html_escaped(all[i].label.substr(0, 60)));
  for (std::size_t activity = 0; activity < kActivityNames.size(); ++activity) {
    html += fmt::format("\n<tr><th>{}", kActivityNames.at(activity));
    for (const Hotspots& one : all) {
      const double share = one.share(one.totals.by_activity.at(activity));
      html += fmt::format("<td{}>{:.1f}%", heat(share), 100 * share);
    }
  }
  return html + "</table></div>\n";
}

// The cells that go before a line's number.
std::string figures_of(const Hotspots& one, const Cost& cost) {
  if (one.has_counts()) return "<td>" + joined(traffic_cells(cost.traffic), "<td>");
  const double share = one.share(cost.latency);
  return fmt::format("<td>{}<td class=\"cause\">{}",
                     share > 0 ? fmt::format("{:.1f}%", 100 * share) : "", main_cause(cost));
}

// A short file is shown whole. Of a long one, such as a header, only the lines in the trace are
// shown.
std::string annotated_file(const Hotspots& one, const std::string& file) {
  constexpr std::size_t kLongestShownWhole = 2000;
  std::map<int, HotLine> rows;
  if (one.sources.contains(file) && one.sources.at(file).size() <= kLongestShownWhole) {
    for (const std::string& text : one.sources.at(file))
      rows[static_cast<int>(rows.size()) + 1].text = text;
  }
  for (const HotLine& line : one.lines) {
    if (line.place.file == file)
      rows.try_emplace(line.place.line, line).first->second.cost = line.cost;
  }
  std::string html = fmt::format("<h3>{}</h3><div class=\"scroll\"><table class=\"source\">\n",
                                 file.empty() ? "no source line" : html_escaped(file));
  if (one.has_counts()) html += "<tr><th>" + joined(kTrafficHeadings, "<th>") + "<th><th>\n";
  for (const auto& [number, row] : rows) {
    const double share = one.share(row.cost.latency);
    html += fmt::format("<tr{}>{}<td>{}<td>{}\n", share > 0 ? heat(share) : "",
                        figures_of(one, row.cost), number, html_escaped(row.text));
    for (const std::string& remark : advice_on(row.cost.traffic))
      html += fmt::format("<tr class=\"advice\"><td colspan=\"{}\">&uarr; {}\n",
                          kTrafficHeadings.size() + 2, html_escaped(remark));
  }
  return html + "</table></div>\n";
}

}  // namespace

std::string hotspots_html(const std::vector<Hotspots>& all) {
  std::string html =
      kPageStart + (all.front().has_counts() ? fmt::format("<p>{}</p>\n", kCountsAreNotTimes)
                                             : causes_table(all));
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Hotspots& one = all[i];
    html += fmt::format("<h2 id=\"trace{}\">{}</h2>\n", i, html_escaped(one.label));
    if (!one.has_counts())
      html += fmt::format("<p>{} {} in {}</p>\n", one.totals.latency, one.unit_name(),
                          html_escaped(one.file));
    Strings files;  // the one with the hottest line first
    for (const HotLine& line : one.lines) add_once(files, line.place.file);
    for (const std::string& file : files) html += annotated_file(one, file);
  }
  return html + "</html>\n";
}

}  // namespace gemmlab
