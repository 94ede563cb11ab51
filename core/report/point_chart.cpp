#include <algorithm>

#include "report/chart.hpp"
#include "report/svg.hpp"

namespace gemmlab {
namespace {

constexpr double kLeft = 56, kRight = kChartWidth - 22, kPlotHeight = 218;

class Axis {
 public:
  // A logarithmic axis runs between powers of `base`. A linear one has the base 0.
  Axis(double least, double most, double base, double from, double to)
      : base_(base), from_(from), to_(to) {
    if (base > 0) {
      low_ = std::floor(scaled(least) + 1e-9);
      high_ = std::max(low_ + 1, std::ceil(scaled(most) - 1e-9));
      step_ = std::ceil((high_ - low_) / 6);
      return;
    }
    const double span = most - least;
    step_ = std::pow(10.0, std::floor(std::log10(span)));
    step_ /= span / step_ < 2 ? 5 : span / step_ < 4 ? 2 : 1;
    low_ = std::floor(least / step_) * step_;
    high_ = std::ceil(most / step_) * step_;
  }

  [[nodiscard]] double place(double value) const {
    return from_ + (to_ - from_) * (scaled(value) - low_) / (high_ - low_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; low_ + i * step_ <= high_ + step_ / 100; ++i)
      values.push_back(base_ > 0 ? std::pow(base_, low_ + i * step_) : low_ + i * step_);
    return values;
  }

 private:
  [[nodiscard]] double scaled(double value) const {
    return base_ > 0 ? std::log(value) / std::log(base_) : value;
  }

  double base_, from_, to_;
  double low_ = 0, high_ = 1, step_ = 1;
};

// Short enough for the room between two ticks.
std::string tick_text(double value) {
  if (value >= 0x1p20 && std::fmod(value, 0x1p20) == 0) return fmt::format("{:g}M", value / 0x1p20);
  return value < 1 || value >= 1e6 ? fmt::format("{:.2g}", value) : fmt::format("{:.6g}", value);
}

// Each flag takes the lowest row in which it has room. `top` is then where the plot may start.
std::string draw_flags(std::vector<ChartFlag> flags, const Axis& x, double& top) {
  std::ranges::sort(flags, {}, &ChartFlag::x);
  std::vector<double> ends_of_rows;
  std::vector<std::size_t> rows;
  const auto start_of = [&](const ChartFlag& flag) {
    return std::min(x.place(flag.x) + 3, kChartWidth - width_of(flag.text));
  };
  for (const ChartFlag& flag : flags) {
    auto row = std::ranges::find_if(ends_of_rows, [&](double end) { return end < start_of(flag); });
    if (row == ends_of_rows.end()) row = ends_of_rows.insert(row, 0);
    *row = start_of(flag) + width_of(flag.text) + 6;
    rows.push_back(row - ends_of_rows.begin());
  }
  top += kLineHeight * static_cast<double>(ends_of_rows.size());
  std::string svg;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    const double y = top - 4 - kLineHeight * static_cast<double>(rows[at]);
    svg += fmt::format(R"(<path d="M{:.1f} {}V{}" stroke="#bbb" stroke-dasharray="2 2"/>)",
                       x.place(flags[at].x), y - 10, top + kPlotHeight) +
           svg_text(start_of(flags[at]), y, flags[at].text);
  }
  return svg;
}

std::string draw_grid(const Axis& x, const Axis& y, double top) {
  const double bottom = top + kPlotHeight;
  std::string svg;
  for (const double tick : x.ticks()) {
    svg +=
        fmt::format(R"(<path d="M{:.1f} {}V{}" stroke="#e4e4e4"/>)", x.place(tick), top, bottom) +
        svg_text(x.place(tick), bottom + 20, tick_text(tick), R"(text-anchor="middle")");
  }
  for (const double tick : y.ticks()) {
    svg +=
        fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#e4e4e4"/>)", kLeft, y.place(tick), kRight) +
        svg_text(kLeft - 5, y.place(tick) + 4, tick_text(tick), R"(text-anchor="end")");
  }
  return svg;
}

const char* dashes_of(const ChartSeries& series) { return series.is_dashed ? "5 3" : "none"; }

std::string draw_series(const ChartSeries& series, const Axis& x, const Axis& y) {
  std::string path;
  std::string marks;
  for (const ChartPoint& point : series.points) {
    const double across = x.place(point.x);
    const double down = y.place(point.y);
    if (series.is_joined) path += fmt::format("{:.1f},{:.1f} ", across, down);
    if (point.note.empty()) continue;
    marks += fmt::format(
        R"(<path d="M{0:.1f} {1:.1f}V{2:.1f}"/><circle cx="{0:.1f}" cy="{3:.1f}" {5}><title>{4}</title></circle>)",
        across, y.place(point.low), y.place(point.high), down, html_escaped(point.note),
        series.is_dashed ? R"(r="4.5" fill-opacity="0" stroke-width="1.2")" : R"(r="2.5")");
  }
  if (series.is_joined)
    marks += fmt::format(R"(<polyline fill="none" stroke-dasharray="{}" points="{}"/>)",
                         dashes_of(series), path);
  return fmt::format(R"(<g stroke="{0}" fill="{0}" stroke-width="1.8">{1}</g>)", series.colour,
                     marks);
}

// It starts at `y`, and leaves that at its last line.
std::string draw_legend(const std::vector<ChartSeries>& all, double& y) {
  std::string svg;
  double x = 0;
  for (const ChartSeries& series : all) {
    const Strings name = wrapped(series.name, kChartWidth - 22);
    const double width = 34 + width_of(series.name);
    if (x > 0 && x + width > kChartWidth) {
      x = 0;
      y += 17;
    }
    svg += series.is_joined
               ? fmt::format(
                     R"(<path d="M{} {}h18" stroke="{}" stroke-width="3" stroke-dasharray="{}"/>)",
                     x, y - 4, series.colour, dashes_of(series))
               : fmt::format(R"(<circle cx="{}" cy="{}" r="3.5" stroke="{}" fill="{}"/>)", x + 13,
                             y - 4, series.colour, series.is_dashed ? "none" : series.colour);
    svg += svg_lines(x + 22, y, name);
    if (name.size() > 1) y += kLineHeight * static_cast<double>(name.size() - 1);
    x += width;
  }
  return svg;
}

}  // namespace

std::string render_svg(const PointChart& chart) {
  double least_x = HUGE_VAL, most_x = 0, least_y = HUGE_VAL, most_y = 0;
  for (const ChartSeries& series : chart.series) {
    for (const ChartPoint& point : series.points) {
      least_x = std::min(least_x, point.x);
      most_x = std::max(most_x, point.x);
      least_y = std::min(least_y, point.low);
      most_y = std::max(most_y, point.high);
    }
  }
  // A linear x axis leaves room for labels, and a linear y axis starts at zero.
  const double margin = chart.log_x ? 0 : std::max(1.5, (most_x - least_x) / 8);
  const Axis x(std::max(0.0, least_x - margin), most_x + margin, chart.log_x ? 2 : 0, kLeft,
               kRight);
  double top = 26;
  const std::string flags = draw_flags(chart.flags, x, top);
  const double bottom = top + kPlotHeight;
  const Axis y(chart.log_y ? least_y : 0, most_y, chart.log_y ? 10 : 0, bottom, top);
  std::string body =
      draw_grid(x, y, top) + flags + svg_text(0, 12, chart.y_label) +
      svg_text((kLeft + kRight) / 2, bottom + 37, chart.x_label, R"(text-anchor="middle")");
  for (const ChartSeries& series : chart.series) body += draw_series(series, x, y);
  double last_line = bottom + 58;
  body += draw_legend(chart.series, last_line);
  return svg_chart(chart.title, body, last_line + 2, chart.footnote);
}

}  // namespace gemmlab
