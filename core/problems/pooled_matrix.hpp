// An operand that gets new values for each launch, at the cost of one copy on the device.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>

#include "check/guarded_matrix.hpp"
#include "problems/problem.hpp"

namespace gemmlab {

using Extent = GuardedMatrix::Extent;

// A period is the number of different draws of an operand. These are different primes, so that the
// three operands do not come back to the same combination within a run.
inline constexpr std::size_t kPeriodOfA = 509, kPeriodOfB = 503, kPeriodOfC = 499;
// The periods where each draw is a whole matrix, and so costs that much memory.
inline constexpr std::size_t kWholeDrawsOfA = 3, kWholeDrawsOfB = 2;

// The matrix is filled from a pool of values, which both the host and the device hold. A *draw* is
// the window of the pool that one launch gets. Each draw starts one value further in, so every
// entry changes, and the host still knows them all. With `whole_draws`, the windows do not overlap.
// With a `period` of 0 there is no pool, and the matrix is a pure output. The device has its
// entries in the type `stored`, which may be narrower than T.
template <class T>
class PooledMatrix : public GuardedMatrix {
 public:
  PooledMatrix(Device& device, std::string name, const Extent& extent, std::uint8_t guard_byte,
               std::size_t period, bool whole_draws = false,
               ElementType stored = ElementType::of<T>())
      : GuardedMatrix(device, std::move(name), extent, guard_byte),
        stored_(stored),
        period_(period),
        step_(whole_draws ? extent.rows * extent.columns : 1),
        count_(period == 0 ? 0 : extent.rows * extent.columns + (period - 1) * step_ + 1),
        host_(new T[count_]),
        encoded_(stored.is_narrow() ? new std::byte[count_ * stored.bytes()] : nullptr),
        on_device_(period == 0 ? nullptr : device.allocate(count_ * stored.bytes())) {}

  [[nodiscard]] T* pointer() const { return reinterpret_cast<T*>(entries().start); }

  // `fill` gets the whole pool: the dense rows, and then the values that later draws use.
  template <class Fill>
  void generate(Fill fill) {
    if (count_ > 0) fill(std::span<T>(host_.get(), count_));
    if (encoded_) {
      parallel_for(count_, 2, [&](std::size_t begin, std::size_t end) {
        encode(std::span(&host_[begin], end - begin), stored_, &encoded_[begin * stored_.bytes()]);
      });
    }
    upload();
  }

  // Queues the copy of a window, or without a pool a fill with `blank`.
  void stage(unsigned draw, std::uint8_t blank = kPoisonByte) {
    if (count_ == 0) return device().fill(entries(), blank);
    shift_ = draw % period_ * step_;
    device().copy(entries(), on_device_.get() + shift_ * stored_.bytes());
  }

  [[nodiscard]] std::size_t shift() const { return shift_; }
  [[nodiscard]] MatrixView<T> staged() const {
    return view_at(host_.get() + shift_, extent().columns);
  }
  // Views the entries in a fetched image. For a narrow type, the view is valid only until the next
  // call.
  [[nodiscard]] MatrixView<T> view_of(const std::byte* image) const {
    if (!encoded_) return view_at(reinterpret_cast<const T*>(entries_in(image)), extent().pitch);
    decoded_.resize(extent().rows * extent().pitch);
    parallel_for(decoded_.size(), 1, [&](std::size_t begin, std::size_t end) {
      decode(entries_in(image) + begin * stored_.bytes(), stored_,
             std::span(decoded_).subspan(begin, end - begin));
    });
    return view_at(decoded_.data(), extent().pitch);
  }

  // Describes how a launch has changed this input or its guards. The text is empty if it has not.
  [[nodiscard]] std::string alteration(std::byte* image) const {
    return fetch_and_compare(image, as_stored() + shift_ * stored_.bytes());
  }

  [[nodiscard]] double sum_in(const std::byte* image) const {
    const T* start = view_of(image).data;
    long double sum = 0;
    for (std::size_t row = 0; row < extent().rows; ++row) {
      const T* first = start + row * extent().pitch;
      sum = std::accumulate(first, first + extent().columns, sum);
    }
    return static_cast<double>(sum);
  }

  void repair() {
    paint_guards();
    upload();  // a stray write may have gone past the guards
  }

 private:
  [[nodiscard]] MatrixView<T> view_at(const T* start, std::size_t pitch) const {
    const MatrixView<T> in_memory{start, extent().rows, extent().columns, pitch};
    return extent().is_transposed ? in_memory.transposed() : in_memory;
  }

  [[nodiscard]] const std::byte* as_stored() const {
    return encoded_ ? encoded_.get() : reinterpret_cast<const std::byte*>(host_.get());
  }

  void upload() {
    if (count_ > 0) device().upload(on_device_.get(), as_stored(), count_ * stored_.bytes());
  }

  ElementType stored_;
  std::size_t period_, step_, count_, shift_ = 0;
  std::unique_ptr<T[]> host_;
  std::unique_ptr<std::byte[]> encoded_;  // the same, if the device has it in a narrow type
  mutable std::vector<T> decoded_;
  DeviceMemory on_device_;
};

// Host memory that can hold the image of any one of these.
inline std::unique_ptr<std::byte[]> image_for(std::span<const Extent> extents) {
  return std::make_unique_for_overwrite<std::byte[]>(
      std::ranges::max(extents, {}, &Extent::total_bytes).total_bytes());
}

// The memory for these matrices, for pools for the first `pooled` of them, and for one image on the
// host.
inline Footprint footprint_of(std::span<const Extent> extents, std::size_t pooled) {
  double guarded = 0;
  double pools = 0;
  double largest = 0;
  for (std::size_t i = 0; i < extents.size(); ++i) {
    const Extent& extent = extents[i];
    const auto column_bytes = static_cast<double>(extent.rows * extent.element_bytes);
    const double bytes = column_bytes * static_cast<double>(extent.pitch) +
                         2.0 * static_cast<double>(extent.guard_bytes());
    guarded += bytes;
    largest = std::max(largest, bytes);
    if (i < pooled) pools += column_bytes * static_cast<double>(extent.columns);
  }
  return {guarded + pools, pools + largest};
}

}  // namespace gemmlab
