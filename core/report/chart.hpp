// The two forms of chart, in SVG. Both are narrow enough to be read on a phone.
#pragma once

#include "support/text.hpp"

namespace gemmlab {

struct ChartPoint {
  double x, y, low, high;  // `low` and `high` are the ends of its error bar
  std::string note = {};   // shown under the pointer. Without one, the point has no mark
};

// A word over the plot, with a line down to its place on the x axis.
struct ChartFlag {
  double x;
  std::string text;
};

struct ChartSeries {
  std::string name, colour;
  std::vector<ChartPoint> points = {};
  bool is_joined = true;
  bool is_dashed = false;  // its marks are then rings, which hide no point under them
};

// Lines, or loose points.
struct PointChart {
  std::string title, x_label, y_label;
  bool log_x = true, log_y = false;
  std::vector<ChartSeries> series = {};
  std::vector<ChartFlag> flags = {};
  std::string footnote = {};
};

// With no value, it is a heading over the bars that follow.
struct ChartBar {
  std::string label, colour = {};
  double value = 0;
};

struct BarChart {
  std::string title, unit = {};
  std::vector<ChartBar> bars = {};
  double mark = 0;  // a value at which a line crosses all the bars, or 0
  std::string mark_label = {}, footnote = {};
};

std::string render_svg(const PointChart& chart);
std::string render_svg(const BarChart& chart);

}  // namespace gemmlab
