#include "support/source_lines.hpp"

#include "support/errors.hpp"

namespace gemmlab {

std::string SourcePlace::brief() const {
  return file.empty() ? "(no source line)"
                      : fmt::format("{}:{}", fs::path(file).filename().string(), line);
}

const Strings& SourceLines::of(const std::string& file) {
  constexpr std::size_t kLargestSource = std::size_t{16} << 20;
  const auto [place, is_new] = files_.try_emplace(file);
  std::error_code unreadable;
  try {
    if (is_new && fs::is_regular_file(file, unreadable))
      place->second = split(read_text_file(file, kLargestSource), '\n');
  } catch (const InputError&) {
    place->second.clear();  // the figures are still worth showing without the text
  }
  return place->second;
}

std::string SourceLines::at(const SourcePlace& place) {
  const Strings& lines = of(place.file);
  return place.line >= 1 && static_cast<std::size_t>(place.line) <= lines.size()
             ? trimmed(lines[place.line - 1])
             : "";
}

}  // namespace gemmlab
