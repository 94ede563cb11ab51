#include "check/guarded_matrix.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cstring>

#include "support/parallel.hpp"

namespace gemmlab {

std::size_t GuardedMatrix::Extent::guard_bytes() const {
  // A kernel that lacks a bounds test overruns by up to a tile of rows. The band is a whole number
  // of pages, so that the matrix stays aligned.
  constexpr std::size_t kPage = 4096;
  const std::size_t tile_of_rows = 128 * pitch * element_bytes;
  return std::min<std::size_t>(tile_of_rows / kPage + 1, 4096) * kPage;
}

GuardedMatrix::GuardedMatrix(Device& device, std::string name, const Extent& extent,
                             std::uint8_t guard_byte)
    : device_(device),
      name_(std::move(name)),
      extent_(extent),
      guard_byte_(guard_byte),
      memory_(device.allocate(extent.total_bytes())) {
  paint_guards();
}

Region GuardedMatrix::entries() const {
  return {memory_.get() + extent_.guard_bytes(), extent_.pitch * extent_.element_bytes,
          extent_.columns * extent_.element_bytes, extent_.rows};
}

std::string GuardedMatrix::place(std::size_t row, std::size_t column) const {
  if (extent_.is_transposed) std::swap(row, column);
  return fmt::format("{}[{}][{}]", name_, row, column);
}

void GuardedMatrix::paint_guards() {
  device_.fill(Region::flat(memory_.get(), extent_.total_bytes()), guard_byte_);
}

void GuardedMatrix::zero_guards() {
  for (const Filling& guard : guards()) device_.fill(guard.region, 0);
}

std::vector<Filling> GuardedMatrix::guards() const {
  const Region inside = entries();
  std::vector<Filling> all{
      {Region::flat(memory_.get(), extent_.guard_bytes()), guard_byte_},
      {Region::flat(inside.start + extent_.entry_bytes(), extent_.guard_bytes()), guard_byte_}};
  if (inside.pitch != inside.width)
    all.push_back(
        {{inside.start + inside.width, inside.pitch, inside.pitch - inside.width, inside.rows},
         guard_byte_});
  return all;
}

std::string GuardedMatrix::fetch(std::byte* image) const {
  device_.download(image, memory_.get(), extent_.total_bytes());
  const auto disturbed = [&](std::byte byte) { return byte != std::byte{guard_byte_}; };
  const auto elements = [&](std::ptrdiff_t bytes) {
    return static_cast<std::size_t>(bytes) / extent_.element_bytes;
  };
  const Region region = entries();
  const std::byte* first = entries_in(image);
  const std::byte* end = first + region.rows * region.pitch;

  // The bands are megabytes long, and memcmp is much faster than a search.
  const auto is_intact = [&](const std::byte* band) {
    return !disturbed(band[0]) && std::memcmp(band, band + 1, extent_.guard_bytes() - 1) == 0;
  };
  if (!is_intact(image)) {
    const auto lowest = std::make_reverse_iterator<const std::byte*>(image);
    const auto before = std::find_if(std::make_reverse_iterator(first), lowest, disturbed);
    return fmt::format("it writes before {0}, at {0}[-{1}]", name_,
                       elements(first - before.base()) + 1);
  }
  for (std::size_t row = 0; row < region.rows && region.pitch != region.width; ++row) {
    const std::byte* start = first + row * region.pitch;
    const std::byte* found = std::find_if(start + region.width, start + region.pitch, disturbed);
    if (found != start + region.pitch) {
      return fmt::format("it writes into the padding of {}, at {}", name_,
                         place(row, elements(found - start)));
    }
  }
  if (is_intact(end)) return {};
  const std::byte* after = std::find_if(end, end + extent_.guard_bytes(), disturbed);
  return fmt::format(
      "it writes after {}, at {} of {} {}", name_,
      place(elements(after - first) / extent_.pitch, elements(after - first) % extent_.pitch),
      extent_.rows, extent_.is_transposed ? "columns" : "rows");
}

std::string GuardedMatrix::fetch_and_compare(std::byte* image, const void* dense_rows) const {
  if (std::string fault = fetch(image); !fault.empty()) return fault;
  const Region region = entries();
  const auto now = [&](std::size_t row) { return entries_in(image) + row * region.pitch; };
  const auto before = [&](std::size_t row) {
    return static_cast<const std::byte*>(dense_rows) + row * region.width;
  };
  std::vector<char> changed(region.rows);
  parallel_for(region.rows, extent_.columns, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row)
      changed[row] = std::memcmp(now(row), before(row), region.width) != 0 ? 1 : 0;
  });
  const std::size_t row = std::ranges::find(changed, 1) - changed.begin();
  if (row == region.rows) return {};
  const std::size_t byte =
      std::mismatch(now(row), now(row) + region.width, before(row)).first - now(row);
  return fmt::format("it alters its input {}, first at {}", name_,
                     place(row, byte / extent_.element_bytes));
}

}  // namespace gemmlab
