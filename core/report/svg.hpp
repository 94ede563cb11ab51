// What the forms of chart have in common.
#pragma once

#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "support/text.hpp"

namespace gemmlab {

inline constexpr double kChartWidth = 440, kLineHeight = 15;

// Three significant digits, or all that stand before the point. Never an exponent.
std::string chart_number(double value);

// The browser picks the font, so this is for the widest of the usual ones, at the charts' size.
double width_of(std::string_view text);
// Up to three lines that fit in `width`. A text that needs more loses its end.
Strings wrapped(const std::string& text, double width);

std::string svg_text(double x, double y, const std::string& text,
                     const std::string& attributes = "");
// `y` is the baseline of the first.
std::string svg_lines(double x, double y, const Strings& lines, const std::string& attributes = "");
// The body goes under the title, and has coordinates of its own.
std::string svg_chart(const std::string& title, const std::string& body, double body_height,
                      const std::string& footnote);

}  // namespace gemmlab
