#include "profile/csv_sheet.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/errors.hpp"

namespace gemmlab {
namespace {

// With `doubled`, a quote inside a string is written twice, and a lone one makes the line invalid.
// Without, a quote is part of the string unless a delimiter and a number or a string follow it.
std::optional<Strings> split_cells(const std::string& line, char delimiter, bool doubled) {
  Strings cells{""};
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::size_t after = std::min(line.find_first_not_of(' ', at + 1), line.size());
    const bool is_last = after + 1 >= line.size();
    const bool could_start_cell =
        doubled || is_last || contains("\"-0123456789,;\t", line.substr(after + 1, 1));
    const bool ends_cell = after == line.size() || (line[after] == delimiter && could_start_cell);
    if (!quoted && line[at] == delimiter) {
      cells.emplace_back();
    } else if (line[at] == '"' && !quoted && trimmed(cells.back()).empty()) {
      cells.back().clear();
      quoted = true;
    } else if (line[at] != '"' || !quoted || (!doubled && !ends_cell)) {
      cells.back() += line[at];
    } else if (doubled && line[at + 1] == '"') {
      cells.back() += line[at++];
    } else if (ends_cell) {
      quoted = false;
      at = after - 1;
    } else {
      return std::nullopt;
    }
  }
  return quoted ? std::nullopt : std::optional(cells);
}

// A spreadsheet may have grouped the digits, or added decimals or an exponent.
std::optional<std::uint64_t> parse_count(const std::string& cell, char delimiter) {
  std::string text = replaced(replaced(trimmed(cell), "\u00A0", " "), "\u202F", " ");
  for (const char separator : {',', '.', ' ', '\''}) {
    const Strings groups = split(text, separator);
    const bool grouped = groups[0].size() <= 3 && groups[0] != "0" &&
                         std::all_of(groups.begin() + 1, groups.end(),
                                     [](const std::string& group) { return group.size() == 3; });
    if (grouped) text = joined(groups, "");
  }
  const char* end = text.data() + text.size();
  std::uint64_t whole = 0;
  if (const auto [stop, error] = std::from_chars(text.data(), end, whole);
      error == std::errc() && stop == end)
    return whole;
  if (delimiter != ',') std::ranges::replace(text, ',', '.');
  double real = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, real);
  if (error != std::errc() || stop != end || real < 0 || real >= 0x1p63 || real != std::floor(real))
    return std::nullopt;
  return static_cast<std::uint64_t>(real);
}

}  // namespace

CsvSheet::CsvSheet(const fs::path& file) : file_(file), lines_(split(read_text_file(file), '\n')) {
  for (std::string& line : lines_) {
    // Excel's delimiter hint, ncu's own log and comments may come before the first row.
    if (line.starts_with("sep=") || line.starts_with("==") || line.starts_with('#')) line.clear();
    const std::size_t first = line.find_first_of(",;\t");
    if (first == std::string::npos) continue;
    delimiter_ = line[first];
    break;
  }
}

bool CsvSheet::next() {
  while (line_ < lines_.size()) {
    const std::string& line = lines_[line_++];
    std::optional<Strings> cells = split_cells(line, delimiter_, true);
    if (!cells) cells = split_cells(line, delimiter_, false);
    if (!cells) throw InputError("{}: a quote is never closed; the file may be cut short", where());
    cells_ = std::move(*cells);
    while (cells_.size() > header_.size() && cells_.back().empty()) cells_.pop_back();
    if (!trimmed(joined(cells_, "")).empty()) return true;
  }
  return false;
}

bool CsvSheet::mend(std::size_t column) {
  if (cells_.size() <= header_.size()) return false;
  cells_[column] += fmt::format("\"{}\"{}", delimiter_, cells_[column + 1]);
  cells_.erase(cells_.begin() + static_cast<std::ptrdiff_t>(column) + 1);
  return true;
}

void CsvSheet::take_as_header() {
  header_.clear();
  for (const std::string& cell : cells_) header_.push_back(lowercase(trimmed(cell)));
  while (header_.back().empty()) header_.pop_back();
}

std::optional<std::size_t> CsvSheet::find_column(const std::string& name, std::size_t from) const {
  for (std::size_t at = from; at < header_.size(); ++at) {
    if (header_[at] == lowercase(name)) return at;
  }
  return std::nullopt;
}

std::size_t CsvSheet::column(const std::string& name, std::size_t from) const {
  if (const auto found = find_column(name, from)) return *found;
  throw InputError(
      "{}: there is no column '{}'; this is neither rocprofv3's stats_*.csv nor ncu's source page "
      "with its SASS and samples",
      where(), name);
}

const std::string& CsvSheet::text(std::size_t column) const {
  if (column >= cells_.size())
    throw InputError("{}: the row has {} cells, and the header {}; the file may be cut short",
                     where(), cells_.size(), header_.size());
  return cells_[column];
}

bool CsvSheet::is_count(std::size_t column) const {
  return column < cells_.size() && parse_count(cells_[column], delimiter_).has_value();
}

std::uint64_t CsvSheet::count(std::size_t column) const {
  if (const auto value = parse_count(text(column), delimiter_)) return *value;
  throw InputError("{}: {} must be a count, not {}", where(), header_.at(column),
                   shown(text(column)));
}

std::string CsvSheet::where() const { return fmt::format("{}:{}", file_.string(), line_); }

}  // namespace gemmlab
