// Each bar lies behind its own label, so long labels cost no width.
#include <algorithm>

#include "report/chart.hpp"
#include "report/svg.hpp"

namespace gemmlab {

std::string render_svg(const BarChart& chart) {
  constexpr double kLongestBar = kChartWidth - 48, kFirstRow = 44, kRowHeight = 19;
  constexpr std::size_t kLongestLabel = 58;
  double most = chart.mark;
  for (const ChartBar& bar : chart.bars) most = std::max(most, bar.value);
  const double bottom = kFirstRow + kRowHeight * static_cast<double>(chart.bars.size());

  std::string body = svg_text(kChartWidth, kFirstRow - 8, chart.unit, R"(text-anchor="end")");
  if (chart.mark > 0) {
    const double x = kLongestBar * chart.mark / most;
    const bool has_room_before = x > kLetterWidth * static_cast<double>(chart.mark_label.size());
    body += fmt::format(R"(<path d="M{:.1f} {}V{}" stroke="#999" stroke-dasharray="3 3"/>)", x,
                        kFirstRow - 18, bottom) +
            svg_text(x + (has_room_before ? -4 : 4), kFirstRow - 8, chart.mark_label,
                     has_room_before ? R"(fill="#555" text-anchor="end")" : R"(fill="#555")");
  }
  double top = kFirstRow;
  for (const ChartBar& bar : chart.bars) {
    const std::string label = cut_to(bar.label, kLongestLabel);
    if (bar.value == 0) {
      body += svg_text(0, top + 14, label, R"(font-weight="bold" font-size="11")");
    } else {
      body += fmt::format(
          R"(<g><title>{}</title><rect y="{}" width="{:.1f}" height="{}" fill="{}" fill-opacity=".35"/>{}{}</g>)",
          html_escaped(bar.label), top, std::max(1.0, kLongestBar * bar.value / most),
          kRowHeight - 2, bar.colour, svg_text(4, top + 13, label),
          svg_text(kChartWidth, top + 13, chart_number(bar.value), R"(text-anchor="end")"));
    }
    top += kRowHeight;
  }
  if (chart.footnote.empty()) return svg_chart(chart.title, bottom + 4, body);
  return svg_chart(chart.title, bottom + 22,
                   body + svg_text(0, bottom + 14, chart.footnote, R"(fill="#555")"));
}

}  // namespace gemmlab
