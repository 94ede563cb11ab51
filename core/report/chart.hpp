// A chart in SVG, with a logarithmic x axis.
#pragma once

#include "support/text.hpp"

namespace gemmlab {

struct ChartPoint {
  double x, y, low, high;
  std::string note;
};

struct ChartSeries {
  std::string name;
  std::vector<ChartPoint> points;
  bool is_reference = false;  // dashed and grey
  bool joined = true;
};

struct Chart {
  std::string title, x_label, y_label;
  bool log_y = false;
  std::vector<ChartSeries> series;
};

std::string render_svg(const Chart& chart);

}  // namespace gemmlab
