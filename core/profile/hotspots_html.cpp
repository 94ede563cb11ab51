// One page, with no script and nothing to fetch.
#include <spdlog/fmt/fmt.h>

#include "profile/hotspots.hpp"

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
.source td:nth-child(2), .source td:last-child, th:first-child { text-align: left }
.source td:nth-child(3) { color: #888 }
.source td:last-child { width: 100% }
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
  for (std::size_t cause = 0; cause < kCauseNames.size(); ++cause) {
    html += fmt::format("\n<tr><th>{}", kCauseNames.at(cause));
    for (const Hotspots& one : all) {
      const double share = one.share(one.totals.by_cause.at(cause));
      html += fmt::format("<td{}>{:.1f}%", heat(share), 100 * share);
    }
  }
  return html + "</table></div>\n";
}

// The user's own files whole. Of a long header, only the lines that took time.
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
  for (const auto& [number, row] : rows) {
    const double share = one.share(row.cost.latency);
    html += fmt::format("<tr{}><td>{}<td>{}<td>{}<td>{}\n", share > 0 ? heat(share) : "",
                        share > 0 ? fmt::format("{:.1f}%", 100 * share) : "", main_cause(row.cost),
                        number, html_escaped(row.text));
  }
  return html + "</table></div>\n";
}

}  // namespace

std::string hotspots_html(const std::vector<Hotspots>& all) {
  std::string html = kPageStart + causes_table(all);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Hotspots& one = all[i];
    html +=
        fmt::format("<h2 id=\"trace{}\">{}</h2><p>{} {} in {}</p>\n", i, html_escaped(one.label),
                    one.totals.latency, one.unit(), html_escaped(one.file));
    Strings files;  // the one with the hottest line first
    for (const HotLine& line : one.lines) add_once(files, line.place.file);
    for (const std::string& file : files) html += annotated_file(one, file);
  }
  return html + "</html>\n";
}

}  // namespace gemmlab
