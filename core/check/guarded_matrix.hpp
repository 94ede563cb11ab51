// A matrix on the device, or a batch of them, between guard bands. The padding of its rows and the
// gaps between matrices count as guard too.
#pragma once

#include <string>

#include "backends/device.hpp"

namespace gemmlab {

class GuardedMatrix {
 public:
  // The shape of the matrix as it lies in memory.
  struct Extent {
    std::size_t rows, columns, pitch, element_bytes;
    bool is_transposed = false;      // each row in memory is a column of the matrix
    std::size_t count = 1, gap = 0;  // of matrices, and the elements between them
    std::size_t parts = 1;           // the elements of one entry, which are two if it is complex

    [[nodiscard]] std::size_t guard_bytes() const;
    [[nodiscard]] std::size_t step() const { return rows * pitch + gap; }  // to the next matrix
    [[nodiscard]] std::size_t entry_bytes() const { return (count * step() - gap) * element_bytes; }
    // Where a row starts, in elements. The rows are counted through the whole batch.
    [[nodiscard]] std::size_t start_of(std::size_t row) const {
      return row * pitch + row / rows * gap;
    }
    // All the entries in their order, in as few regions as can hold them.
    [[nodiscard]] std::vector<Region> regions_at(std::byte* start) const;
    [[nodiscard]] std::size_t total_bytes() const { return entry_bytes() + 2 * guard_bytes(); }
  };

  // These bytes make a NaN in every floating-point type, so that a stray read spoils the result.
  static constexpr std::uint8_t kInputGuard = 0xFF;
  // The fnuz types are the exception, as they have just one NaN.
  static constexpr std::uint8_t input_guard_for(ElementType type) {
    return type == ElementType::of<E4m3Fnuz>() || type == ElementType::of<E5m2Fnuz>()
               ? E4m3Fnuz::kNan
               : kInputGuard;
  }
  // These bytes make a tiny, finite number, so that a stray `+=` changes it.
  static constexpr std::uint8_t kOutputGuard = 0x2B;

  GuardedMatrix(Device& device, std::string name, const Extent& extent, std::uint8_t guard_byte);

  [[nodiscard]] const Extent& extent() const { return extent_; }
  [[nodiscard]] Region entries(std::size_t matrix = 0) const;
  [[nodiscard]] WatchedOperand as_watched() const {
    return {name_,
            entries(),
            extent_.element_bytes * extent_.parts,
            extent_.is_transposed,
            guard_byte_ != kOutputGuard,
            extent_.count,
            extent_.gap / extent_.parts};
  }

  void fill_entries(std::uint8_t byte);
  void paint_guards();
  // Until they are painted again, the guards then count as damaged.
  void zero_guards();
  // This is much quicker than fetch(), but does not say where the guards were written.
  [[nodiscard]] bool guards_hold() const { return device_.keeps(guards()); }
  [[nodiscard]] std::vector<Filling> guards() const;

  // Copies all of it to `image`, which has room for total_bytes(). Returns what disturbed the
  // guards, or nothing.
  [[nodiscard]] std::string fetch(std::byte* image) const;
  [[nodiscard]] const std::byte* entries_in(const std::byte* image) const {
    return image + extent_.guard_bytes();
  }
  // For an input: fetches it, and returns what disturbed the guards, or the first entry that is not
  // as in `dense_rows`, or nothing.
  [[nodiscard]] std::string fetch_and_compare(std::byte* image, const void* dense_rows) const;

 protected:
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Device& device() const { return device_; }

 private:
  // "A[3][7]", for an element that is counted from the first.
  [[nodiscard]] std::string place(std::size_t element) const;
  [[nodiscard]] std::string fault_between_rows(const std::byte* first) const;

  Device& device_;
  std::string name_;
  Extent extent_;
  std::uint8_t guard_byte_;
  DeviceMemory memory_;
};

// Queues the copy of dense rows to these regions.
void copy_rows(Device& device, const std::vector<Region>& to, const std::byte* dense_rows);

}  // namespace gemmlab
