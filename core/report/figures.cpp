#include "report/figures.hpp"

#include "measure/statistics.hpp"
#include "report/shape_families.hpp"
#include "report/svg.hpp"

namespace gemmlab {
namespace {

// More would not be readable. The table has every record.
constexpr std::size_t kMostSeries = 12, kMostPoints = 400, kMostLineCharts = 16;
constexpr std::size_t kMostBars = 120, kRatiosAChart = 24, kMostRatios = 20 * kRatiosAChart;

constexpr const char* kGrey = "#444";
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
                              "#7b3294", "#8c510a", "#b2182b", "#4d9221", "#17becf", "#bcbd22"};

std::string shape_of(const StoredRecord& record) {
  return fmt::format("{:.0f}x{:.0f}x{:.0f}", record.sizes[0], record.sizes[1], record.sizes[2]);
}

std::string left_out_note(std::size_t count) {
  return count == 0 ? "" : fmt::format("{} more are only in the table.", count);
}

double largest(const Records& records, auto figure) {
  return (*std::ranges::max_element(records, {}, figure))->*figure;
}

// Under this many operations a byte, memory is the limit. Where the peak rate of a type was not
// measured, the fastest record stands for it.
double ridge_of(const Records& panel) {
  const double copy_gbs = largest(panel, &StoredRecord::copy_gbs);
  const double peak = largest(panel, &StoredRecord::peak_gflops);
  if (copy_gbs == 0) return 0;
  return (peak > 0 ? peak : largest(panel, &StoredRecord::gflops)) / copy_gbs;
}

// It leaves out the words that all the records share, as the page's other charts have them.
std::function<std::string(const StoredRecord&)> labeller_for(const Records& records) {
  const auto varies = [&](auto member) {
    return std::ranges::any_of(records, [&](const StoredRecord* one) {
      return std::invoke(member, *one) != std::invoke(member, *records.front());
    });
  };
  std::set<std::string> with_several_setups;
  for (const auto& [variant, own] : grouped(records, &StoredRecord::variant)) {
    if (grouped(own, &StoredRecord::params).size() > 1) with_several_setups.insert(variant);
  }
  return [=, names_kernel = varies(&StoredRecord::variant) || !with_several_setups.empty(),
          names_type = varies(&StoredRecord::dtype)](const StoredRecord& record) {
    Strings words{!names_kernel                                  ? ""
                  : with_several_setups.contains(record.variant) ? record.kernel_name()
                                                                 : record.variant,
                  names_type ? record.dtype : "", shape_of(record), record.settings};
    std::erase(words, "");
    return joined(words, " ");
  };
}

}  // namespace

Records with_a_rate(const std::vector<StoredRecord>& records) {
  Records chosen;
  for (const StoredRecord& record : records) {
    if (!record.samples_ms.empty() && std::ranges::min(record.sizes) >= 1 &&
        own_rate(record).of(record) > 0)
      chosen.push_back(&record);
  }
  return chosen;
}

std::string panel_title(const StoredRecord& record) {
  return record.problem + " in " + record.dtype + (record.modelled ? ", on a model" : "");
}

Figures::Figures(const Records& records) {
  for (const StoredRecord* record : records) {
    if (!record->is_own_baseline)
      kernel_numbers_.try_emplace(record->variant, kernel_numbers_.size());
  }
}

std::string Figures::colour_of(const StoredRecord& record) const {
  return record.is_own_baseline ? kGrey
                                : kColours.at(kernel_numbers_.at(record.variant) % kColours.size());
}

// For each kernel, its fastest record at each x.
std::vector<ChartSeries> Figures::series_of(const Records& records, const Rate& rate,
                                            const Abscissa& x_of, bool are_joined) const {
  std::vector<ChartSeries> all;
  for (const auto& [name, own] : grouped(records, &StoredRecord::variant)) {
    const bool is_vendor = own.front()->is_own_baseline;
    if (all.size() >= kMostSeries && !is_vendor) continue;
    auto at_each_x = grouped(own, x_of);
    std::ranges::sort(at_each_x);
    all.push_back({name, colour_of(*own.front()), {}, are_joined, is_vendor});
    for (std::size_t at = 0; at < at_each_x.size(); at += at_each_x.size() / kMostPoints + 1) {
      const StoredRecord& best = *best_of_each_kernel(at_each_x[at].second).front();
      const double y = rate.of(best);
      const auto at_quantile = [&](double fraction) {
        return y * median(best.samples_ms) / quantile(best.samples_ms, fraction);
      };
      all.back().points.push_back(
          {at_each_x[at].first, y, at_quantile(0.75), at_quantile(0.25),
           fmt::format("{}: {} {}", best.case_name(), chart_number(y), rate.unit)});
    }
  }
  return all;
}

BarChart Figures::bars_of(const Records& records, const Rate& rate) const {
  BarChart chart{"Speed by shape", rate.unit};
  std::size_t left_out = 0;
  for (const auto& [task, rivals] : grouped(records, &StoredRecord::task)) {
    Records best = best_of_each_kernel(rivals);
    if (chart.bars.size() >= kMostBars) {
      left_out += best.size();
      continue;
    }
    chart.bars.push_back({trimmed(shape_of(*best.front()) + " " + best.front()->settings)});
    for (const StoredRecord* record : best)
      chart.bars.push_back({record->kernel_name(), colour_of(*record), rate.of(*record)});
  }
  chart.footnote = left_out_note(left_out);
  return chart;
}

Strings Figures::ratios_to_vendor(const Records& records) const {
  Records ranked = records;
  std::erase_if(
      ranked, [](const StoredRecord* one) { return one->vs_vendor <= 0 || one->is_own_baseline; });
  if (ranked.empty()) return {};
  std::ranges::stable_sort(ranked, {}, &StoredRecord::vs_vendor);
  const auto label_of = labeller_for(ranked);
  const std::size_t shown = std::min(ranked.size(), kMostRatios);
  Strings charts;
  for (std::size_t first = 0; first < shown; first += kRatiosAChart) {
    const std::size_t end = std::min(first + kRatiosAChart, shown);
    BarChart chart{.title = "Speed over the vendor's, worst first",
                   .unit = "ratio",
                   .mark = 1,
                   .mark_label = "vendor"};
    if (ranked.size() > kRatiosAChart)
      chart.title += fmt::format(": {} to {} of {}", first + 1, end, ranked.size());
    for (const StoredRecord* record : std::span(ranked).subspan(first, end - first))
      chart.bars.push_back({label_of(*record), colour_of(*record), record->vs_vendor});
    if (end == shown) chart.footnote = left_out_note(ranked.size() - shown);
    charts.push_back(render_svg(chart));
  }
  return charts;
}

// Both figures depend on the shape, so the chart is of one: the largest that most kernels have run.
Strings Figures::speed_against_accuracy(const Records& records) const {
  Records rounded = records;
  std::erase_if(rounded, [](const StoredRecord* one) {
    return one->accuracy_bits <= 0 || own_rate(*one).unit != "GFLOP/s";
  });
  if (rounded.empty()) return {};
  const auto shapes =
      grouped(rounded, [](const StoredRecord& one) { return std::pair(one.problem, one.sizes); });
  const Records chosen =
      std::ranges::max(shapes, {}, [](const auto& shape) {
        const auto [m, n, k] = shape.first.second;
        const auto kernel_and_type = [](const StoredRecord& one) {
          return one.variant + one.dtype;
        };
        return std::pair(grouped(shape.second, kernel_and_type).size(), m * n * k);
      }).second;
  const Rate rate = common_rate(chosen);
  PointChart chart{.title = "Speed against accuracy at " + shape_of(*chosen.front()),
                   .x_label = "accuracy in bits",
                   .y_label = rate.unit,
                   .log_x = false,
                   .series = series_of(chosen, rate, &StoredRecord::accuracy_bits, false)};
  // Each type is named beside its fastest point.
  for (const auto& [dtype, own] : grouped(chosen, &StoredRecord::dtype)) {
    const StoredRecord& fastest = **std::ranges::max_element(own, {}, &StoredRecord::gflops);
    const double y = rate.of(fastest);
    chart.series.front().points.push_back({fastest.accuracy_bits, y, y, y, "", dtype});
  }
  return {render_svg(chart)};
}

Strings Figures::speeds(const Records& panel) const {
  const double ridge = ridge_of(panel);
  const auto is_limited_by_memory = [&](const StoredRecord* record) {
    const double intensity = operations_a_byte(*record);
    return record->gbs > 0 || (intensity > 0 && intensity < ridge);
  };
  Strings charts;
  Records computing, moving;  // those that are on no line
  for (const auto& [settings, records] : grouped(panel, &StoredRecord::settings)) {
    std::set<Sides> shapes;
    for (const StoredRecord* record : records) shapes.insert(record->sizes);
    for (const ShapeFamily& family : take_families(shapes, kMostLineCharts - charts.size())) {
      Records members = records;
      std::erase_if(members,
                    [&](const StoredRecord* one) { return !family.shapes.contains(one->sizes); });
      const Rate rate =
          std::ranges::all_of(members, is_limited_by_memory) ? memory_rate() : common_rate(members);
      Strings title{"Speed against " + family.varying_sides(), family.fixed_sides(), settings};
      std::erase(title, "");
      const auto size_of = [&](const StoredRecord& one) { return family.size_of(one.sizes); };
      charts.push_back(render_svg(PointChart{.title = joined(title),
                                             .x_label = family.varying_sides(),
                                             .y_label = rate.unit,
                                             .series = series_of(members, rate, size_of, true)}));
    }
    for (const StoredRecord* record : records) {
      if (shapes.contains(record->sizes))
        (is_limited_by_memory(record) ? moving : computing).push_back(record);
    }
  }
  if (!computing.empty()) charts.push_back(render_svg(bars_of(computing, common_rate(computing))));
  if (moving.empty()) return charts;
  BarChart chart = bars_of(moving, memory_rate());
  chart.title = "Speed where memory is the limit";
  chart.mark = largest(moving, &StoredRecord::copy_gbs);
  chart.mark_label = "a large copy";
  charts.push_back(render_svg(chart));
  return charts;
}

Strings Figures::roofline(const Records& panel) const {
  const double copy_gbs = largest(panel, &StoredRecord::copy_gbs);
  const double peak = largest(panel, &StoredRecord::peak_gflops);
  if (copy_gbs <= 0 || operations_a_byte(*panel.front()) == 0) return {};
  const Rate rate = common_rate(panel);
  PointChart chart{.title = fmt::format("Roofline: {:.0f} GB/s", copy_gbs),
                   .x_label = "operations for each byte of A, B and C",
                   .y_label = rate.unit,
                   .log_y = true,
                   .series = series_of(panel, rate, operations_a_byte, false)};
  if (peak > 0)
    chart.title += fmt::format(" and {} {}", chart_number(peak * rate.scale), rate.unit);

  const double ridge = ridge_of(panel);
  const auto [least, most] = std::ranges::minmax(
      panel, {}, [](const StoredRecord* one) { return operations_a_byte(*one); });
  const auto corner = [&](double x) {
    const double y = std::min(x, ridge) * copy_gbs * rate.scale;
    return ChartPoint{x, y, y, y};
  };
  // With no measured peak, only the slope is known.
  ChartSeries roof{peak > 0 ? "ceiling" : "memory's ceiling",
                   "#000",
                   {corner(std::min(ridge / 4, operations_a_byte(*least))), corner(ridge)}};
  if (peak > 0) roof.points.push_back(corner(std::max(ridge * 4, operations_a_byte(*most))));
  chart.series.push_back(roof);
  return {render_svg(chart)};
}

}  // namespace gemmlab
