// Each bar lies behind its own label, so long labels cost no width.
#include <algorithm>

#include "report/chart.hpp"
#include "report/svg.hpp"

namespace gemmlab {

std::string render_svg(const BarChart& chart) {
  constexpr double kFirstRow = 20, kGap = 8, kWidthOfBold = 1.1;
  double most = chart.mark, widest_value = width_of(chart.unit);
  for (const ChartBar& bar : chart.bars) {
    most = std::max(most, bar.value);
    widest_value = std::max(widest_value, width_of(chart_number(bar.value)));
  }
  const double longest_bar = kChartWidth - widest_value - kGap;

  std::string rows;
  double top = kFirstRow;
  for (const ChartBar& bar : chart.bars) {
    const bool is_heading = bar.value == 0;
    const Strings label = wrapped(bar.label, longest_bar / (is_heading ? kWidthOfBold : 1) - 4);
    const double height =
        kLineHeight * static_cast<double>(std::max<std::size_t>(label.size(), 1)) + 2;
    rows +=
        is_heading
            ? svg_lines(0, top + 13, label, R"(font-weight="bold" font-size="11")")
            : fmt::format(
                  R"(<g><title>{}</title><rect y="{}" width="{:.1f}" height="{}" fill="{}" fill-opacity=".35"/>{}{}</g>)",
                  html_escaped(bar.label), top, std::max(1.0, longest_bar * bar.value / most),
                  height, bar.colour, svg_lines(4, top + 13, label),
                  svg_text(kChartWidth, top + 13, chart_number(bar.value), R"(text-anchor="end")"));
    top += height + 2;
  }

  std::string heads = svg_text(kChartWidth, kFirstRow - 8, chart.unit, R"(text-anchor="end")");
  if (chart.mark > 0) {
    const double x = longest_bar * chart.mark / most;
    const bool has_room_before = x > width_of(chart.mark_label) + 4;
    heads +=
        fmt::format(R"(<path d="M{:.1f} 2V{}" stroke="#999" stroke-dasharray="3 3"/>)", x, top) +
        svg_text(x + (has_room_before ? -4 : 4), kFirstRow - 8, chart.mark_label,
                 has_room_before ? R"(fill="#555" text-anchor="end")" : R"(fill="#555")");
  }
  return svg_chart(chart.title, heads + rows, top, chart.footnote);
}

}  // namespace gemmlab
