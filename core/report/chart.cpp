#include "report/chart.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gemmlab {
namespace {

constexpr double kWidth = 560, kLeft = 64, kRight = 540, kTop = 34, kBottom = 290;
constexpr std::array<const char*, 10> kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                               "#e69f00", "#56b4e9", "#7b3294", "#8c510a",
                                               "#b2182b", "#4d9221"};

class Axis {
 public:
  // A logarithmic axis runs between powers of `base`, and a linear one, of base 0, from zero.
  Axis(double least, double most, double base, double from, double to)
      : base_(base), from_(from), to_(to) {
    if (base > 0) {
      low_ = std::floor(scaled(least) + 1e-9);
      high_ = std::max(low_ + 1, std::ceil(scaled(most) - 1e-9));
      step_ = std::ceil((high_ - low_) / 8);
      return;
    }
    step_ = std::pow(10.0, std::floor(std::log10(most)));
    step_ /= most / step_ < 2 ? 5 : most / step_ < 4 ? 2 : 1;
    high_ = std::ceil(most / step_) * step_;
  }

  [[nodiscard]] double place(double value) const {
    return from_ + (to_ - from_) * (scaled(value) - low_) / (high_ - low_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; low_ + i * step_ <= high_ + step_ / 100; ++i)
      values.push_back(base_ > 0 ? std::pow(base_, low_ + i * step_) : i * step_);
    return values;
  }

 private:
  [[nodiscard]] double scaled(double value) const {
    return base_ > 0 ? std::log(value) / std::log(base_) : value;
  }

  double base_, from_, to_;
  double low_ = 0, high_ = 1, step_ = 1;
};

std::string draw_series(const ChartSeries& series, const char* colour, const Axis& x,
                        const Axis& y) {
  std::string path;
  std::string marks;
  for (const ChartPoint& point : series.points) {
    path += fmt::format("{:.1f},{:.1f} ", x.place(point.x), y.place(point.y));
    if (point.note.empty()) continue;
    marks += fmt::format(
        R"(<path d="M{0:.1f} {1:.1f}V{2:.1f}"/><circle cx="{0:.1f}" cy="{3:.1f}" r="2.5"><title>{4}</title></circle>)",
        x.place(point.x), y.place(point.low), y.place(point.high), y.place(point.y),
        html_escaped(point.note));
  }
  return fmt::format(
      R"(<g stroke="{0}" fill="{0}" stroke-width="1.8"><polyline fill="none" stroke-dasharray="{1}" points="{2}"/>{3}</g>)",
      colour, series.is_reference ? "6 4" : "none", series.joined ? path : "", marks);
}

}  // namespace

std::string render_svg(const Chart& chart) {
  double least_x = HUGE_VAL, most_x = 0, least_y = HUGE_VAL, most_y = 0;
  for (const ChartSeries& series : chart.series) {
    for (const ChartPoint& point : series.points) {
      least_x = std::min(least_x, point.x);
      most_x = std::max(most_x, point.x);
      least_y = std::min(least_y, point.low);
      most_y = std::max(most_y, point.high);
    }
  }
  const Axis x(least_x, most_x, 2, kLeft, kRight);
  const Axis y(least_y, most_y, chart.log_y ? 10 : 0, kBottom, kTop);
  const double height = kBottom + 50 + 18 * std::ceil(static_cast<double>(chart.series.size()) / 3);
  std::string svg = fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" role="img" font-family="sans-serif" font-size="13" fill="#222"><title>{2}</title>)svg"
      R"svg(<rect width="{0}" height="{1}" fill="#fff"/><text x="{3}" y="18" font-weight="bold">{2}</text><text x="{4}" y="{5}" text-anchor="middle">{6}</text>)svg"
      R"svg(<text transform="translate(13 {7}) rotate(-90)" text-anchor="middle">{8}</text>)svg",
      kWidth, height, html_escaped(chart.title), kLeft, (kLeft + kRight) / 2, kBottom + 35,
      chart.x_label, (kTop + kBottom) / 2, chart.y_label);
  for (const double tick : x.ticks()) {
    svg += fmt::format(
        R"(<path d="M{0:.1f} {1}V{2}" stroke="#e4e4e4"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4:g}</text>)",
        x.place(tick), kTop, kBottom, kBottom + 16, tick);
  }
  for (const double tick : y.ticks()) {
    svg += fmt::format(
        R"(<path d="M{0} {1:.1f}H{2}" stroke="#e4e4e4"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:g}</text>)",
        kLeft, y.place(tick), kRight, kLeft - 5, tick);
  }
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    const ChartSeries& series = chart.series[i];
    const char* colour = series.is_reference ? "#444" : kColours.at(i % kColours.size());
    const std::size_t row = i / 3;
    svg +=
        draw_series(series, colour, x, y) +
        fmt::format(
            R"(<path d="M{0} {1}h20" stroke="{2}" stroke-width="3" stroke-dasharray="{3}"/><text x="{0}" y="{1}" dx="25" dy="4">{4}</text>)",
            30 + 175 * (i % 3), kBottom + 54 + 18 * static_cast<double>(row), colour,
            series.is_reference ? "5 3" : "none", html_escaped(series.name));
  }
  return svg + "</svg>\n";
}

}  // namespace gemmlab
