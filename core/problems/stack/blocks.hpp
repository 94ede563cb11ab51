// What the two problems on stacks of small blocks have in common.
#pragma once

#include "problems/pooled_matrix.hpp"
#include "support/random.hpp"

namespace gemmlab {

inline constexpr int kUsualBlockSide = 23;  // as in DBCSR

// Throws InputError if a side of the task's blocks is too long.
void require_small_blocks(const Task& task);

// Stacks come in the floating-point types.
template <template <class> class Made>
std::unique_ptr<Workload> make_block_workload(const Task& task, Device& device) {
  return task.dtype.visit([&]<class T>(T /*element*/) -> std::unique_ptr<Workload> {
    if constexpr (std::is_floating_point_v<T>) {
      return std::make_unique<Made<T>>(task, device);
    } else {
      throw Declined("a " + task.problem + " comes in f64 and f32");
    }
  });
}

// The extent of a pool of `count` blocks of rows x columns, with one block in each row of the pool.
// Throws InputError if 32-bit offsets cannot reach them.
Extent pool_extent(const Task& task, std::int64_t count, int rows, int columns);

// Times a copy of this many bytes from page-locked host memory to the device.
Metrics measure_copy_in(Device& device, std::size_t bytes);

// A stack on the device, as rows of integers between guard bands.
class DeviceStack {
 public:
  DeviceStack(Device& device, std::vector<int> words, std::size_t per_entry);

  static Extent extent(std::size_t entries, std::size_t per_entry) {
    return {entries, per_entry, per_entry, sizeof(int)};
  }
  [[nodiscard]] const int* pointer() const;
  [[nodiscard]] const GuardedMatrix& matrix() const { return matrix_; }
  [[nodiscard]] std::size_t bytes() const { return words_.size() * sizeof(int); }
  // Describes how a launch has changed the stack or its guards. The text is empty if it has not.
  [[nodiscard]] std::string alteration(std::byte* image) const;
  void repair();

 private:
  Device& device_;
  std::vector<int> words_;
  GuardedMatrix matrix_;
};

}  // namespace gemmlab
