// What the two problems on stacks of small blocks have in common.
#pragma once

#include "problems/pooled_matrix.hpp"
#include "support/random.hpp"

namespace gemmlab {

// DBCSR's defaults.
inline constexpr int kUsualBlockSide = 23;
inline constexpr int kUsualStackSize = 30'000;
inline constexpr int kMostBlocks = 1 << 28;

// The keys that both have.
std::vector<ProblemKey> stack_keys();
// Fills in their defaults, and refuses blocks that are too large.
void complete_stack_keys(Task& task);

// `count` blocks of rows x columns, one a row. Throws InputError if 32-bit offsets cannot reach
// them.
Layout pool_layout(const Task& task, std::int64_t count, int rows, int columns);

// `copy_in_ms` and `copy_in_gbs`, for this many bytes from page-locked host memory.
Fields measure_copy_in(Device& device, std::size_t bytes);

template <class T>
void shuffle(std::vector<T>& items, const RandomField& random) {
  for (std::size_t left = items.size(); left > 1; --left)
    std::swap(items[left - 1], items[random.below(left, left)]);
}

// A stack on the device, as rows of integers between guard bands.
class DeviceStack {
 public:
  DeviceStack(Device& device, std::vector<int> words, std::size_t per_entry);

  static Layout layout(std::size_t entries, std::size_t per_entry) {
    return {entries, per_entry, per_entry, sizeof(int)};
  }
  [[nodiscard]] const int* pointer() const;
  [[nodiscard]] std::size_t bytes() const { return words_.size() * sizeof(int); }
  // What a launch has done to it, or nothing.
  [[nodiscard]] std::string alteration(std::byte* image) const;
  void repair();

 private:
  Device& device_;
  std::vector<int> words_;
  GuardedMatrix matrix_;
};

}  // namespace gemmlab
