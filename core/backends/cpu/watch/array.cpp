#include "backends/cpu/watch/array.hpp"

#include <ranges>

namespace gemmlab::cpu {
namespace {

std::int64_t floor_of(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

}  // namespace

std::vector<std::int64_t> Array::index_of(Address address, std::size_t access_bytes) const {
  std::int64_t rest =
      floor_of(static_cast<std::int64_t>(address - own.begin),
               static_cast<std::int64_t>(element_bytes != 0 ? element_bytes : access_bytes));
  std::vector<std::int64_t> index;
  for (const std::int64_t extent : inner_extents | std::views::reverse) {
    index.push_back(rest - floor_of(rest, extent) * extent);
    rest = floor_of(rest, extent);
  }
  index.push_back(rest);
  if (is_transposed) std::swap(index[0], index[1]);
  std::ranges::reverse(index);
  return index;
}

std::string Array::size_text() const {
  if (element_bytes == 0) return std::to_string(own.size()) + " bytes";
  std::vector<std::int64_t> extents = inner_extents;
  std::size_t outermost = own.size() / element_bytes;
  for (const std::int64_t extent : extents) outermost /= extent;
  if (row_bytes != 0) extents.back() = static_cast<std::int64_t>(row_bytes / element_bytes);
  extents.insert(extents.begin(), static_cast<std::int64_t>(outermost));
  if (is_transposed) std::swap(extents.back(), extents[extents.size() - 2]);
  std::string text;
  for (const std::int64_t extent : extents)
    text += (text.empty() ? "" : " x ") + std::to_string(extent);
  return text + (text == "1" ? " element" : " elements");
}

}  // namespace gemmlab::cpu
