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

std::vector<Region> GuardedMatrix::Extent::regions_at(std::byte* start) const {
  const std::size_t width = columns * element_bytes, apart = step() * element_bytes;
  if (gap == 0) return {{start, pitch * element_bytes, width, count * rows}};
  if (pitch == columns) return {{start, apart, rows * width, count}};
  std::vector<Region> regions;
  for (std::size_t matrix = 0; matrix < count; ++matrix)
    regions.push_back({start + matrix * apart, pitch * element_bytes, width, rows});
  return regions;
}

void copy_rows(Device& device, const std::vector<Region>& to, const std::byte* dense_rows) {
  for (const Region& region : to) {
    device.copy(region, dense_rows);
    dense_rows += region.rows * region.width;
  }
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

Region GuardedMatrix::entries(std::size_t matrix) const {
  return {memory_.get() + extent_.guard_bytes() + matrix * extent_.step() * extent_.element_bytes,
          extent_.pitch * extent_.element_bytes, extent_.columns * extent_.element_bytes,
          extent_.rows};
}

std::string GuardedMatrix::place(std::size_t element) const {
  const std::size_t matrix = std::min(element / extent_.step(), extent_.count - 1);
  const std::size_t within = element - matrix * extent_.step();
  std::size_t row = within / extent_.pitch, column = within % extent_.pitch / extent_.parts;
  if (extent_.is_transposed) std::swap(row, column);
  return fmt::format("{}[{}][{}]{}", name_, row, column,
                     extent_.count > 1 ? fmt::format(" in matrix {}", matrix) : "");
}

void GuardedMatrix::fill_entries(std::uint8_t byte) {
  for (const Region& region : extent_.regions_at(entries().start)) device_.fill(region, byte);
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
  const auto add_beside = [&](const Region& rows) {
    if (rows.pitch != rows.width && rows.rows > 0)
      all.push_back(
          {{rows.start + rows.width, rows.pitch, rows.pitch - rows.width, rows.rows}, guard_byte_});
  };
  if (inside.pitch != inside.width)
    std::ranges::for_each(extent_.regions_at(inside.start), add_beside);
  add_beside({inside.start, extent_.step() * extent_.element_bytes, inside.rows * inside.pitch,
              extent_.count - 1});
  return all;
}

std::string GuardedMatrix::fault_between_rows(const std::byte* first) const {
  if (extent_.pitch == extent_.columns && extent_.gap == 0) return {};
  const std::size_t rows = extent_.count * extent_.rows, bytes = extent_.element_bytes;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::byte* end =
        first + std::min(extent_.start_of(row + 1) * bytes, extent_.entry_bytes());
    const std::byte* found =
        std::find_if(first + (extent_.start_of(row) + extent_.columns) * bytes, end,
                     [&](std::byte byte) { return byte != std::byte{guard_byte_}; });
    if (found == end) continue;
    const std::size_t element = (found - first) / bytes;
    return element < extent_.start_of(row) + extent_.pitch
               ? fmt::format("it writes into the padding of {}, at {}", name_, place(element))
               : fmt::format("it writes into the gap after matrix {} of {}", row / extent_.rows,
                             name_);
  }
  return {};
}

std::string GuardedMatrix::fetch(std::byte* image) const {
  device_.download(image, memory_.get(), extent_.total_bytes());
  const auto disturbed = [&](std::byte byte) { return byte != std::byte{guard_byte_}; };
  const auto elements = [&](std::ptrdiff_t bytes) {
    return static_cast<std::size_t>(bytes) / extent_.element_bytes;
  };
  const std::byte* first = entries_in(image);
  const std::byte* end = first + extent_.entry_bytes();

  // The bands are megabytes long, and memcmp is much faster than a search.
  const auto is_intact = [&](const std::byte* band) {
    return !disturbed(band[0]) && std::memcmp(band, band + 1, extent_.guard_bytes() - 1) == 0;
  };
  if (!is_intact(image)) {
    const auto lowest = std::make_reverse_iterator<const std::byte*>(image);
    const auto before = std::find_if(std::make_reverse_iterator(first), lowest, disturbed);
    return fmt::format("it writes before {0}, at {0}[-{1}]", name_,
                       elements(first - before.base()) / extent_.parts + 1);
  }
  if (std::string fault = fault_between_rows(first); !fault.empty()) return fault;
  if (is_intact(end)) return {};
  const std::byte* after = std::find_if(end, end + extent_.guard_bytes(), disturbed);
  return fmt::format("it writes after {}, at {} of {} {}", name_, place(elements(after - first)),
                     extent_.rows, extent_.is_transposed ? "columns" : "rows");
}

std::string GuardedMatrix::fetch_and_compare(std::byte* image, const void* dense_rows) const {
  if (std::string fault = fetch(image); !fault.empty()) return fault;
  const Region region = entries();
  const auto now = [&](std::size_t row) {
    return entries_in(image) + extent_.start_of(row) * extent_.element_bytes;
  };
  const auto before = [&](std::size_t row) {
    return static_cast<const std::byte*>(dense_rows) + row * region.width;
  };
  std::vector<char> changed(extent_.count * extent_.rows);
  parallel_for(changed.size(), extent_.columns, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row)
      changed[row] = std::memcmp(now(row), before(row), region.width) != 0 ? 1 : 0;
  });
  const std::size_t row = std::ranges::find(changed, 1) - changed.begin();
  if (row == changed.size()) return {};
  const std::size_t byte =
      std::mismatch(now(row), now(row) + region.width, before(row)).first - now(row);
  return fmt::format("it alters its input {}, first at {}", name_,
                     place(extent_.start_of(row) + byte / extent_.element_bytes));
}

}  // namespace gemmlab
