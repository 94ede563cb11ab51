// CSV as profilers write it, with quotes inside strings left bare, and as spreadsheets save it.
#pragma once

#include <cstdint>
#include <optional>

#include "support/files.hpp"
#include "support/text.hpp"

namespace gemmlab {

class CsvSheet {
 public:
  explicit CsvSheet(const fs::path& file);

  // Moves to the next row that has content. False at the end.
  bool next();
  // Bare quotes can split one text into several cells. If the row is longer than the header, this
  // joins the next cell to `column` and returns true.
  bool mend(std::size_t column);
  void take_as_header();

  [[nodiscard]] const Strings& cells() const { return cells_; }
  // By name, whatever its case.
  [[nodiscard]] std::optional<std::size_t> find_column(const std::string& name,
                                                       std::size_t from = 0) const;
  // These throw InputError with the file and line.
  [[nodiscard]] std::size_t column(const std::string& name, std::size_t from = 0) const;
  [[nodiscard]] const std::string& text(std::size_t column) const;
  [[nodiscard]] std::uint64_t count(std::size_t column) const;
  [[nodiscard]] bool is_count(std::size_t column) const;
  [[nodiscard]] std::string where() const;
  [[nodiscard]] const fs::path& file() const { return file_; }

 private:
  fs::path file_;
  Strings lines_, header_, cells_;
  std::size_t line_ = 0;
  char delimiter_ = ',';
};

}  // namespace gemmlab
