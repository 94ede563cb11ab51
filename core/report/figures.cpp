#include "report/figures.hpp"

#include "measure/statistics.hpp"
#include "report/labels.hpp"
#include "report/shape_families.hpp"
#include "report/svg.hpp"

namespace gemmlab {
namespace {

// More would not be readable. The table has every record.
constexpr std::size_t kMostSeries = 20, kMostPoints = 400, kMostLineCharts = 16;
constexpr std::size_t kBarsAChart = 24, kMostBarCharts = 30;

Sides sides_of(const StoredRecord& record) {
  return {record.sizes[0], record.sizes[1], record.sizes[2], record.batch_count};
}

void note_left_out(std::string& footnote, std::size_t count, const char* what) {
  if (count > 0) footnote += fmt::format(" {} more {} are only in the table.", count, what);
}

void append(Strings& charts, Strings more) { std::ranges::move(more, std::back_inserter(charts)); }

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

}  // namespace

// For each kernel, its best record at each x and type. Of too many kernels, the weakest are left
// out.
void Figures::add_series(PointChart& chart, const Records& records, const Rate& rate,
                         const Abscissa& x_of, bool are_joined) const {
  Records leaders = best_of_each_kernel(records, rate);
  std::ranges::stable_sort(leaders, std::greater(), [&](const StoredRecord* one) {
    return std::pair(one->is_own_baseline, rate.of(*one));
  });
  note_left_out(chart.footnote, leaders.size() - std::min(leaders.size(), kMostSeries), "kernels");
  leaders.resize(std::min(leaders.size(), kMostSeries));
  const auto place_of = [&](const StoredRecord& one) { return std::pair(x_of(one), one.dtype); };
  const auto kernels = grouped(records, &StoredRecord::variant);
  for (const StoredRecord* leader : leaders) {
    const auto is_its = [&](const auto& kernel) { return kernel.first == leader->variant; };
    auto at_each_x = grouped(std::ranges::find_if(kernels, is_its)->second, place_of);
    std::ranges::sort(at_each_x);
    ChartSeries series{
        leader->variant, palette_.colour_of(*leader), {}, are_joined, leader->is_own_baseline};
    for (std::size_t at = 0; at < at_each_x.size(); at += at_each_x.size() / kMostPoints + 1) {
      const StoredRecord& best = *best_of(at_each_x[at].second, rate);
      const double y = rate.of(best);
      const auto at_quantile = [&](double fraction) {
        if (!rate.varies_with_samples) return y;
        return y * median(best.samples_ms) / quantile(best.samples_ms, fraction);
      };
      series.points.push_back(
          {x_of(best), y, at_quantile(0.75), at_quantile(0.25),
           fmt::format("{}: {} {}", best.case_name(), chart_number(y), rate.unit)});
    }
    chart.series.push_back(std::move(series));
  }
}

Strings Figures::lines(Records& records, const std::string& figure, const RateOf& rate_of) const {
  Strings charts;
  std::set<const StoredRecord*> drawn;
  for (const auto& [settings, alike] : grouped(records, &StoredRecord::settings)) {
    std::set<Sides> shapes;
    for (const StoredRecord* record : alike) shapes.insert(sides_of(*record));
    for (const ShapeFamily& family : take_families(shapes, kMostLineCharts - charts.size())) {
      Records members = alike;
      std::erase_if(members, [&](const StoredRecord* one) {
        return !family.shapes.contains(sides_of(*one));
      });
      drawn.insert(members.begin(), members.end());
      Strings title{figure + " against " + family.varying_sides(), family.fixed_sides(),
                    joined(settings)};
      std::erase(title, "");
      const Rate rate = rate_of(members);
      PointChart chart{joined(title), family.varying_sides(), rate.unit};
      const auto size_of = [&](const StoredRecord& one) { return family.size_of(sides_of(one)); };
      add_series(chart, members, rate, size_of, true);
      charts.push_back(render_svg(chart));
    }
  }
  std::erase_if(records, [&](const StoredRecord* one) { return drawn.contains(one); });
  return charts;
}

Strings Figures::bars(const Records& records, const Rate& rate, BarChart blank) const {
  if (records.empty()) return {};
  const Labels labels(records);
  blank.unit = rate.unit;
  blank.footnote = labels.shared();
  std::vector<BarChart> charts{blank};
  std::size_t left_out = 0;
  for (const auto& [task, rivals] : grouped(records, &StoredRecord::task)) {
    Records best = best_of_each_kernel(rivals, rate);
    std::ranges::stable_sort(best, std::greater(),
                             [&](const StoredRecord* one) { return rate.of(*one); });
    const bool is_full = charts.back().bars.size() >= kBarsAChart;
    const std::size_t room = is_full && charts.size() == kMostBarCharts ? 0 : kBarsAChart;
    left_out += best.size() - std::min(best.size(), room);
    best.resize(std::min(best.size(), room));
    if (best.empty()) continue;
    std::vector<ChartBar>& bars = (is_full ? charts.emplace_back(blank) : charts.back()).bars;
    bars.push_back({labels.of_task(*best.front())});
    for (const StoredRecord* record : best)
      bars.push_back({record->kernel_name(), palette_.colour_of(*record), rate.of(*record)});
  }
  note_left_out(charts.back().footnote, left_out, "cases");
  Strings drawn;
  for (BarChart& chart : charts) {
    if (charts.size() > 1)
      chart.title += fmt::format(": {} of {}", drawn.size() + 1, charts.size());
    drawn.push_back(render_svg(chart));
  }
  return drawn;
}

Strings Figures::ratios_to_vendor(const Records& records) const {
  Records ranked = records;
  std::erase_if(
      ranked, [](const StoredRecord* one) { return one->vs_vendor <= 0 || one->is_own_baseline; });
  if (ranked.empty()) return {};
  std::ranges::stable_sort(ranked, {}, &StoredRecord::vs_vendor);
  const Labels labels(ranked);
  const std::size_t shown = std::min(ranked.size(), kBarsAChart * kMostBarCharts);
  Strings charts;
  for (std::size_t first = 0; first < shown; first += kBarsAChart) {
    const std::size_t end = std::min(first + kBarsAChart, shown);
    BarChart chart{.title = "Speed over the vendor's, worst first",
                   .unit = "ratio",
                   .mark = 1,
                   .mark_label = "vendor",
                   .footnote = labels.shared()};
    if (ranked.size() > kBarsAChart)
      chart.title += fmt::format(": {} to {} of {}", first + 1, end, ranked.size());
    for (const StoredRecord* record : std::span(ranked).subspan(first, end - first))
      chart.bars.push_back(
          {labels.of_case(*record), palette_.colour_of(*record), record->vs_vendor});
    if (end == shown) note_left_out(chart.footnote, ranked.size() - shown, "cases");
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
  const auto shapes = grouped(
      rounded, [](const StoredRecord& one) { return std::pair(one.problem, sides_of(one)); });
  const Records chosen =
      std::ranges::max(shapes, {}, [](const auto& shape) {
        const auto [m, n, k, count] = shape.first.second;
        const auto kernel_and_type = [](const StoredRecord& one) {
          return one.variant + one.dtype;
        };
        return std::pair(grouped(shape.second, kernel_and_type).size(), m * n * k * count);
      }).second;
  const Rate rate = common_rate(chosen);
  PointChart chart{.title = "Speed against accuracy at " + shape_of(*chosen.front()),
                   .x_label = "accuracy in bits",
                   .y_label = rate.unit,
                   .log_x = false};
  add_series(chart, chosen, rate, &StoredRecord::accuracy_bits, false);
  for (const auto& [dtype, own] : grouped(chosen, &StoredRecord::dtype))
    chart.flags.push_back({best_of(own, rate)->accuracy_bits, dtype});
  return {render_svg(chart)};
}

Strings Figures::speeds(const Records& panel) const {
  const double ridge = ridge_of(panel);
  const auto is_limited_by_memory = [&](const StoredRecord* record) {
    const double intensity = operations_a_byte(*record);
    return intensity > 0 ? intensity < ridge : record->gbs > 0;
  };
  Records rest = panel;
  Strings charts = lines(rest, "Speed", [&](const Records& members) {
    return std::ranges::all_of(members, is_limited_by_memory) ? memory_rate()
                                                              : common_rate(members);
  });
  Records computing, moving;
  for (const StoredRecord* record : rest)
    (is_limited_by_memory(record) ? moving : computing).push_back(record);
  if (!computing.empty())
    append(charts, bars(computing, common_rate(computing), {.title = "Speed by shape"}));
  append(charts, bars(moving, memory_rate(),
                      {.title = "Speed where memory is the limit",
                       .mark = largest(panel, &StoredRecord::copy_gbs),
                       .mark_label = "a large copy"}));
  return charts;
}

Strings Figures::energies(const Records& panel) const {
  const Rate rate = energy_rate(*panel.front());
  Records rest = panel;
  std::erase_if(rest, [&](const StoredRecord* one) { return rate.of(*one) <= 0; });
  Strings charts =
      lines(rest, "Work for a joule", [&](const Records&) -> const Rate& { return rate; });
  append(charts, bars(rest, rate, {.title = "Work for a joule"}));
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
                   .log_y = true};
  add_series(chart, panel, rate, operations_a_byte, false);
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
                   "#aaa",
                   {corner(std::min(ridge / 4, operations_a_byte(*least))), corner(ridge)}};
  if (peak > 0) roof.points.push_back(corner(std::max(ridge * 4, operations_a_byte(*most))));
  chart.series.push_back(roof);
  return {render_svg(chart)};
}

}  // namespace gemmlab
