#include "problems/stack/blocks.hpp"

#include <cstring>
#include <gemmlab/operands.hpp>
#include <gemmlab/rounding.hpp>

#include "backends/ceiling.hpp"
#include "support/errors.hpp"

namespace gemmlab {

void require_small_blocks(const Task& task) {
  if (std::max({task.m, task.n, task.k}) > kLongestBlockSide) {
    throw InputError("a block of the problem {} has sides of at most {}, and {}x{}x{} is larger",
                     task.problem, kLongestBlockSide, task.m, task.n, task.k);
  }
}

Extent pool_extent(const Task& task, std::int64_t count, int rows, int columns) {
  // The slot is padded, and the data are not: they lie densely at its start.
  const std::size_t step = task.settings.padded ? 64 / task.dtype.bytes() : 1;
  const std::size_t slot = round_up<std::size_t>(rows, step) * columns;
  if (count * slot >= INT32_MAX) {
    throw InputError("{} blocks of {}x{} are more than a stack's 32-bit offsets can reach", count,
                     rows, columns);
  }
  return {static_cast<std::size_t>(count), static_cast<std::size_t>(rows * columns), slot,
          task.dtype.bytes()};
}

Metrics measure_copy_in(Device& device, std::size_t bytes) {
  const std::shared_ptr<std::byte> source = device.allocate_pinned(bytes);
  std::memset(source.get(), 1, bytes);
  const DeviceMemory target = device.allocate(bytes);
  const double seconds =
      least_seconds(device, [&] { device.upload(target.get(), source.get(), bytes); });
  return {.copy_in_ms = seconds * 1e3, .copy_in_gbs = static_cast<double>(bytes) / seconds / 1e9};
}

// Its guards hold zeros, so that a kernel which reads past the end stays near the pools.
DeviceStack::DeviceStack(Device& device, std::vector<int> words, std::size_t per_entry)
    : device_(device),
      words_(std::move(words)),
      matrix_(device, "stack", extent(words_.size() / per_entry, per_entry), 0) {
  repair();
}

const int* DeviceStack::pointer() const {
  return reinterpret_cast<const int*>(matrix_.entries().start);
}

std::string DeviceStack::alteration(std::byte* image) const {
  return matrix_.fetch_and_compare(image, words_.data());
}

void DeviceStack::repair() {
  matrix_.paint_guards();
  device_.upload(matrix_.entries().start, words_.data(), bytes());
}

}  // namespace gemmlab
