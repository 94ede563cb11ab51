#include "report/figures.hpp"

#include <spdlog/fmt/fmt.h>

#include <set>

#include "measure/statistics.hpp"

namespace gemmlab {
namespace {

// More would not be readable. The table has every record.
constexpr std::size_t kMostSeries = 12;
constexpr std::size_t kMostPoints = 400;
constexpr std::size_t kMostHeatLines = 48;

double volume(const StoredRecord& record) {
  return record.sizes[0] * record.sizes[1] * record.sizes[2];
}

// With each matrix moved once.
double intensity(const StoredRecord& record) {
  const auto [m, n, k] = record.sizes;
  return 2 * volume(record) / (m * k + k * n + m * n) /
         static_cast<double>(ElementType::named(record.dtype).value_or(ElementType()).bytes());
}

std::map<std::string, Panel> by_variant(const Panel& panel) {
  std::map<std::string, Panel> variants;
  for (const StoredRecord* record : panel) {
    if (variants.size() < kMostSeries || variants.contains(record->variant) ||
        record->is_own_baseline)
      variants[record->variant].push_back(record);
  }
  return variants;
}

// For each variant, its fastest record at each x.
std::vector<ChartSeries> series_over(const Panel& panel, double (*x_of)(const StoredRecord&),
                                     bool joined) {
  std::vector<ChartSeries> all;
  for (const auto& [name, records] : by_variant(panel)) {
    std::map<double, const StoredRecord*> best;
    for (const StoredRecord* record : records) {
      const StoredRecord*& holder = best[x_of(*record)];
      if (holder == nullptr || record->gflops > holder->gflops) holder = record;
    }
    all.push_back({name, {}, std::ranges::all_of(records, &StoredRecord::is_own_baseline), joined});
    std::size_t seen = 0;
    for (const auto& [x, record] : best) {
      if (seen++ % (best.size() / kMostPoints + 1) != 0) continue;
      const auto speed_at = [&, timed = record](double fraction) {
        return timed->gflops * median(timed->samples_ms) / quantile(timed->samples_ms, fraction);
      };
      all.back().points.push_back(
          {x, record->gflops, speed_at(0.75), speed_at(0.25),
           fmt::format("{}: {:.1f} GFLOP/s", record->case_name(), record->gflops)});
    }
  }
  return all;
}

std::map<std::string, double> coordinates(const StoredRecord& record) {
  std::map<std::string, double> values;
  for (const std::string& pair : split(record.params, ' ')) {
    const std::size_t equals = pair.find('=');
    if (equals != std::string::npos) values[pair.substr(0, equals)] = std::atof(&pair[equals + 1]);
  }
  values["size"] = std::round(std::cbrt(volume(record)));
  return values;
}

std::string heat_map(const std::string& variant, const Panel& records) {
  std::map<std::string, std::set<double>> seen;
  std::map<double, int> records_of_size;
  for (const StoredRecord* record : records) {
    for (const auto& [name, value] : coordinates(*record)) seen[name].insert(value);
    ++records_of_size[coordinates(*record)["size"]];
  }
  // The largest of the sizes that were swept most widely.
  const double size =
      std::max_element(records_of_size.rbegin(), records_of_size.rend(),
                       [](const auto& a, const auto& b) { return a.second < b.second; })
          ->first;
  Strings axes;
  for (const auto& [name, values] : seen) {
    if (values.size() > 1 && name != "size") axes.push_back(name);
  }
  if (axes.empty()) return {};
  std::ranges::stable_sort(axes, std::greater{},
                           [&](const std::string& name) { return seen[name].size(); });
  const bool one_size = axes.size() > 1;
  axes.emplace_back("size");  // the second axis, if only one parameter varies

  std::map<std::pair<double, double>, double> cells;
  double fastest = 0;
  for (const StoredRecord* record : records) {
    std::map<std::string, double> at = coordinates(*record);
    if (one_size && at["size"] != size) continue;
    double& cell = cells[{at[axes[1]], at[axes[0]]}];
    cell = std::max(cell, record->gflops);
    fastest = std::max(fastest, cell);
  }
  const auto lines = [&](const std::string& axis) {
    return std::vector<double>(
        seen[axis].begin(),
        std::next(seen[axis].begin(), std::min(kMostHeatLines, seen[axis].size())));
  };
  std::string html = fmt::format(
      "<h3>{}: best GFLOP/s{}</h3><div class=\"scroll\"><table class=\"heat\"><tr><th>{} \\ {}",
      html_escaped(variant), one_size ? fmt::format(" at size {}", size) : "",
      html_escaped(axes[1]), html_escaped(axes[0]));
  for (const double column : lines(axes[0])) html += fmt::format("<th>{}", column);
  for (const double row : lines(axes[1])) {
    html += fmt::format("\n<tr><th>{}", row);
    for (const double column : lines(axes[0])) {
      const double speed = cells[{row, column}];
      html += speed == 0 ? "<td>"
                         : fmt::format("<td style=\"background:rgba(0,158,115,{:.2f})\">{:.0f}",
                                       0.8 * std::pow(speed / fastest, 3), speed);
    }
  }
  return html + "</table></div>\n";
}

}  // namespace

std::map<std::string, Panel> panels_of(const std::vector<StoredRecord>& records) {
  std::map<std::string, Panel> panels;
  for (const StoredRecord& record : records) {
    const bool drawable =
        record.gflops > 0 && !record.samples_ms.empty() && std::ranges::min(record.sizes) >= 1;
    if (drawable)
      panels[trimmed(record.device + ", " +
                     (record.problem == kUsualProblem ? "" : record.problem + " ") + record.dtype +
                     " " + record.settings)]
          .push_back(&record);
  }
  return panels;
}

Chart speed_chart(const std::string& title, const Panel& panel) {
  return {title, "size (cube root of mnk)", "GFLOP/s", false,
          series_over(
              panel, [](const StoredRecord& record) { return std::cbrt(volume(record)); }, true)};
}

Chart roofline_chart(const Panel& panel) {
  const StoredRecord& measured = **std::ranges::max_element(panel, {}, &StoredRecord::peak_gflops);
  const double peak = measured.peak_gflops;
  if (measured.problem != kUsualProblem || !ElementType::named(measured.dtype) || peak <= 0 ||
      measured.copy_gbs <= 0)
    return {};
  Chart chart{
      fmt::format("Roofline: {:.0f} GFLOP/s and {:.0f} GB/s, as measured", peak, measured.copy_gbs),
      "operations for each byte of A, B and C", "GFLOP/s", true,
      series_over(panel, intensity, false)};
  const double ridge = peak / measured.copy_gbs;
  double least = ridge / 4;
  double most = ridge * 4;
  for (const StoredRecord* record : panel) {
    least = std::min(least, intensity(*record));
    most = std::max(most, intensity(*record));
  }
  const auto corner = [&](double x) {
    const double y = std::min(peak, x * measured.copy_gbs);
    return ChartPoint{x, y, y, y, ""};
  };
  chart.series.push_back({"ceiling", {corner(least), corner(ridge), corner(most)}});
  return chart;
}

std::string heat_maps(const Panel& panel) {
  std::string html;
  for (const auto& [variant, records] : by_variant(panel)) html += heat_map(variant, records);
  return html;
}

}  // namespace gemmlab
