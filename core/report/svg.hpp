// What the forms of chart have in common.
#pragma once

#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "support/text.hpp"

namespace gemmlab {

inline constexpr double kChartWidth = 440;
inline constexpr double kLetterWidth = 7.4;  // in a wide font, at the charts' size of text

// Three significant digits, or all that stand before the point. Never an exponent.
inline std::string chart_number(double value) {
  const int whole_digits = value > 0 ? static_cast<int>(std::floor(std::log10(value))) + 1 : 3;
  return fmt::format("{:.{}f}", value, std::clamp(3 - whole_digits, 0, 9));
}

inline std::string svg_text(double x, double y, const std::string& text,
                            const std::string& attributes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes,
                     html_escaped(text));
}

// The title takes the first 24 units of the height.
inline std::string svg_chart(const std::string& title, double height, const std::string& body) {
  constexpr std::size_t kLongestTitle = 60;
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" role="img" font-family="sans-serif" font-size="12" fill="#222">)"
      R"(<title>{2}</title><rect width="{0}" height="{1}" fill="#fff"/>{3}{4}</svg>)"
      "\n",
      kChartWidth, height, html_escaped(title),
      svg_text(0, 14, cut_to(title, kLongestTitle), R"(font-weight="bold")"), body);
}

}  // namespace gemmlab
