#include "report/svg.hpp"

namespace gemmlab {
namespace {

double width_of(unsigned char byte) {
  if (byte >= 0x80) return byte >= 0xC0 ? 12 : 0;  // only a character's first byte counts
  const auto is_among = [&](std::string_view letters) {
    return letters.find(static_cast<char>(byte)) != std::string_view::npos;
  };
  if (is_among(" .,:;'()/-fijlrtI")) return 5;
  if (is_among("mwMW%@")) return 12;
  return std::islower(byte) != 0 || std::isdigit(byte) != 0 || byte == '_' ? 7.7 : 10.1;
}

// It ends at a space, if one fits.
std::size_t length_of_line(std::string_view text, double width) {
  std::size_t fitting = 0;
  for (double used = 0; fitting < text.size() && (used += width_of(text[fitting])) <= width;)
    ++fitting;
  const std::size_t space = text.rfind(' ', fitting);
  return fitting == text.size() || space == std::string_view::npos ? fitting : space;
}

}  // namespace

std::string chart_number(double value) {
  const int whole_digits = value > 0 ? static_cast<int>(std::floor(std::log10(value))) + 1 : 3;
  return fmt::format("{:.{}f}", value, std::clamp(3 - whole_digits, 0, 9));
}

double width_of(std::string_view text) {
  double width = 0;
  for (const unsigned char byte : text) width += width_of(byte);
  return width;
}

Strings wrapped(const std::string& text, double width) {
  constexpr std::size_t kMostLines = 3;
  Strings lines;
  for (std::string rest = trimmed(text); !rest.empty() && lines.size() < kMostLines;) {
    const bool is_cut = lines.size() + 1 == kMostLines && width_of(rest) > width;
    const std::size_t length = length_of_line(rest, width - (is_cut ? width_of("...") : 0));
    lines.push_back(rest.substr(0, length) + (is_cut ? "..." : ""));
    rest = trimmed(rest.substr(length));
  }
  return lines;
}

std::string svg_text(double x, double y, const std::string& text, const std::string& attributes) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes,
                     html_escaped(text));
}

std::string svg_lines(double x, double y, const Strings& lines, const std::string& attributes) {
  std::string svg;
  for (const std::string& line : lines)
    svg += svg_text(x, std::exchange(y, y + kLineHeight), line, attributes);
  return svg;
}

std::string svg_chart(const std::string& title, const std::string& body, double body_height,
                      const std::string& footnote) {
  constexpr double kWidthOfBold = 1.16;
  const Strings heading = wrapped(title, kChartWidth / kWidthOfBold);
  const Strings footer = wrapped(footnote, kChartWidth);
  const double top = kLineHeight * static_cast<double>(heading.size()) + 5;
  const double bottom = top + body_height;
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" role="img" font-family="sans-serif" font-size="12" fill="#222">)"
      R"svg(<title>{2}</title><rect width="{0}" height="{1}" fill="#fff"/>{3}<g transform="translate(0 {4})">{5}</g>{6}</svg>)svg"
      "\n",
      kChartWidth, bottom + kLineHeight * static_cast<double>(footer.size()) + 6,
      html_escaped(title), svg_lines(0, 13, heading, R"(font-weight="bold")"), top, body,
      svg_lines(0, bottom + kLineHeight, footer, R"(fill="#555")"));
}

}  // namespace gemmlab
