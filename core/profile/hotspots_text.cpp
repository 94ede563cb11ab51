#include <spdlog/fmt/fmt.h>

#include "profile/hotspots.hpp"
#include "profile/traffic.hpp"
#include "results/text_table.hpp"

namespace gemmlab {
namespace {

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

Json counts_json(const Cost& cost) {
  return {{"hitcount", cost.hitcount},
          {"latency", cost.latency},
          {"stall", cost.stall},
          {"idle", cost.idle}};
}

Json traffic_by_line(const Hotspots& one) {
  Json lines = Json::array();
  for (const HotLine& line : one.lines) {
    Json entry{{"file", line.place.file}, {"line", line.place.line}};
    entry.update(traffic_json(line.cost.traffic));
    entry.update({{"advice", advice_on(line.cost.traffic)}, {"text", line.text}});
    lines.push_back(std::move(entry));
  }
  return {
      {"unit", one.unit_name()}, {"totals", traffic_json(one.totals.traffic)}, {"lines", lines}};
}

// Shows the `top` lines that cost most. Lines that have advice are always shown, and marked.
std::string traffic_text(const Hotspots& one, std::size_t top) {
  Strings headings{"", "line"};
  for (const std::string& heading : kTrafficHeadings) headings.push_back(">" + heading);
  headings.emplace_back("source");
  TextTable table(headings);
  const auto add_row = [&](Strings cells, const Cost& cost, const std::string& source) {
    std::ranges::move(traffic_cells(cost.traffic), std::back_inserter(cells));
    cells.push_back(cut_to(source, 60));
    table.add(cells);
  };
  std::string remarks;
  for (std::size_t i = 0; i < one.lines.size(); ++i) {
    const HotLine& line = one.lines[i];
    const Strings advice = advice_on(line.cost.traffic);
    if (i < top || !advice.empty())
      add_row({advice.empty() ? "" : "!", line.place.brief()}, line.cost, line.text);
    for (const std::string& remark : advice)
      remarks += fmt::format("! {}: {}\n", printable(line.place.brief()), remark);
  }
  add_row({"", "total"}, one.totals, "");
  return fmt::format("{}\n{}{}\n", printable(one.label), table.render(), remarks);
}

Json one_json(const Hotspots& one) {
  if (one.has_counts()) return traffic_by_line(one);
  Json causes = Json::object();
  for (std::size_t i = 0; i < kActivityKeys.size(); ++i)
    causes[kActivityKeys.at(i)] = one.totals.by_activity.at(i);
  Json lines = Json::array();
  for (const HotLine& line : one.lines) {
    Json entry{{"file", line.place.file}, {"line", line.place.line}};
    entry.update(counts_json(line.cost));
    entry.update({{"share", one.share(line.cost.latency)},
                  {"cause", main_cause(line.cost)},
                  {"text", line.text}});
    lines.push_back(std::move(entry));
  }
  return {{"unit", one.unit_name()},
          {"instructions", one.instructions},
          {"totals", counts_json(one.totals)},
          {"causes", causes},
          {"lines", lines}};
}

Hotspots sum_of(const std::vector<Hotspots>& all) {
  Hotspots sum{"", "", all.front().unit};
  std::map<SourcePlace, std::size_t> index_of;
  for (const Hotspots& one : all) {
    sum.instructions += one.instructions;
    sum.totals += one.totals;
    for (const HotLine& line : one.lines) {
      const auto [place, is_new] = index_of.try_emplace(line.place, sum.lines.size());
      if (is_new) sum.lines.push_back({line.place, line.text, {}});
      sum.lines[place->second].cost += line.cost;
    }
  }
  sum.put_hottest_first();
  return sum;
}

}  // namespace

std::string hotspots_text(const std::vector<Hotspots>& all, std::size_t top) {
  if (all.front().has_counts()) {
    std::string text;
    for (const Hotspots& one : all) text += traffic_text(one, top);
    return text + kCountsAreNotTimes + "\n";
  }
  Strings headings{"time by cause"};
  for (const Hotspots& one : all) headings.push_back(">" + cut_to(one.label, 36));
  TextTable causes(headings);
  const auto add_row = [&](const std::string& name, const auto& cell) {
    Strings cells{name};
    for (const Hotspots& one : all) cells.push_back(cell(one));
    causes.add(cells);
  };
  for (std::size_t i = 0; i < kActivityNames.size(); ++i) {
    add_row(kActivityNames.at(i),
            [&](const Hotspots& one) { return percent(one.share(one.totals.by_activity.at(i))); });
  }
  add_row("total", [](const Hotspots& one) {
    return fmt::format("{} {}", one.totals.latency, one.unit_name());
  });

  std::string text = causes.render();
  for (const Hotspots& one : all) {
    TextTable lines({">share", "mostly", "line", "source"});
    for (std::size_t i = 0; i < std::min(top, one.lines.size()); ++i) {
      const HotLine& line = one.lines[i];
      if (line.cost.latency > 0 || i == 0)
        lines.add({percent(one.share(line.cost.latency)), main_cause(line.cost), line.place.brief(),
                   cut_to(line.text, 80)});
    }
    text += fmt::format("\n{}{}\n{}", printable(cut_to(one.label, 120)),
                        one.waves > 0 ? fmt::format(" ({} waves traced)", one.waves) : "",
                        lines.render());
  }
  return text;
}

Json hotspots_json(const std::vector<Hotspots>& all) {
  // Cycles cannot be added to samples, so there is a total only if all traces have one unit.
  const bool one_unit =
      std::ranges::all_of(all, [&](const Hotspots& one) { return one.unit == all.front().unit; });
  Json result = one_unit ? one_json(sum_of(all)) : Json::object();
  for (const Hotspots& one : all) {
    Json entry{{"kernel", one.label}};
    if (!one.has_counts())
      entry.update(
          {{"path", one.file.string()}, {"waves", one.waves > 0 ? Json(one.waves) : Json()}});
    entry.update(one_json(one));
    result["traces"].push_back(std::move(entry));
  }
  return result;
}

}  // namespace gemmlab
