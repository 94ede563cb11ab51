#include "report/heat_map.hpp"

#include <set>

#include "report/svg.hpp"

namespace gemmlab {
namespace {

constexpr std::size_t kMostHeatLines = 48, kMostHeatMaps = 12;

std::map<std::string, double> params_of(const StoredRecord& record) {
  std::map<std::string, double> values;
  for (const std::string& pair : split(record.params, ' ')) {
    const std::size_t equals = pair.find('=');
    if (equals != std::string::npos) values[pair.substr(0, equals)] = std::atof(&pair[equals + 1]);
  }
  return values;
}

// Those with the most values first.
std::vector<std::pair<std::string, std::set<double>>> varying_params(const Records& records) {
  std::map<std::string, std::set<double>> seen;
  for (const StoredRecord* record : records) {
    for (const auto& [name, value] : params_of(*record)) seen[name].insert(value);
  }
  std::vector<std::pair<std::string, std::set<double>>> varying(seen.begin(), seen.end());
  std::erase_if(varying, [](const auto& param) { return param.second.size() < 2; });
  std::ranges::stable_sort(varying, std::greater(),
                           [](const auto& param) { return param.second.size(); });
  return varying;
}

// The nearer a cell is to `fastest`, the darker.
std::string heat_cells(const Records& row, const std::string& across,
                       const std::vector<double>& columns, const Rate& rate, double fastest) {
  std::map<double, double> best;
  for (const StoredRecord* record : row) {
    double& cell = best[params_of(*record)[across]];
    cell = std::max(cell, rate.of(*record));
  }
  std::string html;
  for (const double column : columns) {
    html += best[column] == 0 ? "<td>"
                              : fmt::format("<td style=\"background:rgba(0,158,115,{:.2f})\">{}",
                                            0.8 * std::pow(best[column] / fastest, 3),
                                            chart_number(best[column]));
  }
  return html;
}

// With one parameter, each shape has a row. With more, the rows are the second one's values, at the
// shape that was swept most widely.
std::string heat_map(const std::string& variant, const Records& records) {
  const auto params = varying_params(records);
  if (params.empty()) return {};
  const bool has_one_task = params.size() > 1;
  auto rows = grouped(records, &StoredRecord::task);
  std::string place;
  if (has_one_task) {
    const auto [task, swept] = *std::max_element(
        rows.rbegin(), rows.rend(),
        [](const auto& a, const auto& b) { return a.second.size() < b.second.size(); });
    place = " at " + task;
    auto by_value =
        grouped(swept, [&](const StoredRecord& one) { return params_of(one)[params[1].first]; });
    std::ranges::sort(by_value);
    rows.clear();
    for (const auto& [value, row] : by_value)
      rows.emplace_back(fmt::format("{}={}", params[1].first, value), row);
  }
  rows.resize(std::min(rows.size(), kMostHeatLines));
  const auto& [across, values] = params.front();
  std::vector<double> columns(values.begin(), values.end());
  columns.resize(std::min(columns.size(), kMostHeatLines));

  const Rate rate = common_rate(records);
  const auto fastest_in = [&](const Records& row) { return rate.of(*best_of(row, rate)); };
  double fastest = 0;
  for (const auto& row : rows) fastest = std::max(fastest, fastest_in(row.second));
  std::string html =
      fmt::format("<h4>{}</h4><div class=\"scroll\"><table class=\"heat\"><tr><th>{}:",
                  html_escaped(variant + ": best " + rate.unit + place), html_escaped(across));
  for (const double column : columns) html += fmt::format("<th>{}", column);
  for (const auto& [label, row] : rows)
    html += "\n<tr><th>" + html_escaped(label) +
            heat_cells(row, across, columns, rate, has_one_task ? fastest : fastest_in(row));
  return html + "</table></div>\n";
}

}  // namespace

std::string heat_maps(const Records& panel) {
  Strings maps;
  for (const auto& [variant, records] : grouped(panel, &StoredRecord::variant)) {
    if (maps.size() == kMostHeatMaps) break;
    if (std::string map = heat_map(variant, records); !map.empty()) maps.push_back(std::move(map));
  }
  return joined(maps, "");
}

}  // namespace gemmlab
