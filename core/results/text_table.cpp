#include "results/text_table.hpp"

#include <algorithm>

namespace gemmlab {

std::string TextTable::render() const {
  Strings titles;
  std::vector<std::size_t> widths;
  for (const std::string& heading : headings_) {
    titles.push_back(heading.substr(heading.starts_with('>') ? 1 : 0));
    std::size_t width = 0;
    for (const Strings& row : rows_)
      width = std::max(width, widths.size() < row.size() ? row[widths.size()].size() : 0);
    widths.push_back(width == 0 ? 0 : std::max(width, titles.back().size()));
  }
  const auto line = [&](const Strings& cells) {
    std::string text;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string padding(widths[column] - cells[column].size(), ' ');
      text += (headings_[column].starts_with('>') ? padding + printable(cells[column])
                                                  : printable(cells[column]) + padding) +
              "  ";
    }
    return text.substr(0, text.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text = line(titles);
  for (const Strings& row : rows_) text += line(row);
  return text;
}

}  // namespace gemmlab
