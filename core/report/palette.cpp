#include "report/palette.hpp"

#include <spdlog/fmt/fmt.h>

namespace gemmlab {

Palette::Palette(const Records& records) {
  for (const StoredRecord* record : records) {
    if (!record->is_own_baseline)
      kernel_numbers_.try_emplace(record->variant, kernel_numbers_.size());
  }
}

std::string Palette::colour_of(const StoredRecord& record) const {
  // The first six can be told apart with the usual kinds of colour blindness.
  static constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                       "#56b4e9", "#7b3294", "#8c510a", "#b2182b", "#66c200",
                                       "#00d0c4", "#d9d000", "#f032e6", "#10207a", "#ff8f80",
                                       "#1b5e20", "#9a86ff", "#808000", "#ff1744", "#5c7f8a"};
  if (record.is_own_baseline) return "#333";
  const std::size_t number = kernel_numbers_.at(record.variant);
  if (number < kColours.size()) return kColours.at(number);
  // Steps of the golden angle keep later hues as far from each other as they can be.
  return fmt::format("hsl({:.3f},70%,{}%)", std::fmod(137.50776 * static_cast<double>(number), 360),
                     35 + 12 * (number % 3));
}

}  // namespace gemmlab
