// Columns of text for a terminal.
#pragma once

#include "support/text.hpp"

namespace gemmlab {

class TextTable {
 public:
  // A heading that starts with '>' is aligned to the right. A column with no content is left out.
  explicit TextTable(Strings headings) : headings_(std::move(headings)) {}

  void add(Strings cells) { rows_.push_back(std::move(cells)); }
  void add_gap() { rows_.emplace_back(); }
  [[nodiscard]] std::string render() const;

 private:
  Strings headings_;
  std::vector<Strings> rows_;
};

}  // namespace gemmlab
