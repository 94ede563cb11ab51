// An operand that gets new values for each launch, without a copy from the host.
#pragma once

#include <algorithm>
#include <mutex>
#include <numeric>
#include <span>
#include <utility>

#include "check/guarded_matrix.hpp"
#include "problems/problem.hpp"
#include "support/random.hpp"

namespace gemmlab {

using Extent = GuardedMatrix::Extent;

// `start` holds entries of this type, which lie as those of `view` do.
template <class T>
ScanMatrix scan_matrix(const void* start, ElementType type, const MatrixView<T>& view) {
  const auto step = [](std::size_t entries) { return static_cast<std::int64_t>(entries); };
  return {start, type, step(view.row_step), step(view.column_step), step(view.matrix_step)};
}

// The matrix is filled from a *pool*: a dense copy of its entries, which no kernel is given. A
// *draw* is a number that picks one set of values, by flipping bits in the pool. Draw 0 gives them
// as they were generated. A matrix with no pool is a pure output. The device has its entries in the
// type `stored`, which may have fewer digits than T.
template <class T>
class PooledMatrix : public GuardedMatrix {
 public:
  PooledMatrix(Device& device, std::string name, const Extent& extent, std::uint8_t guard_byte,
               bool has_pool = true, ElementType stored = ElementType::of<T>())
      : GuardedMatrix(device, std::move(name), extent, guard_byte),
        stored_(stored),
        count_(has_pool ? extent.count * extent.rows * extent.columns : 0),
        host_(new T[count_]),
        encoded_(stored.has_wider_sums() ? new std::byte[count_ * stored.bytes()] : nullptr),
        on_device_(has_pool && !device.info().emulated ? device.allocate(count_ * stored.bytes())
                                                       : nullptr),
        widened_(stored.is_8_bit() && device.passes() != nullptr
                     ? device.allocate(count_ * sizeof(T))
                     : nullptr) {}

  // For the next `generate`. The second is the same, where the device's passes can read it.
  void scale_by(const OperandScaling& on_host, const OperandScaling& on_device) {
    scaling_ = on_host;
    scaling_on_device_ = on_device;
  }

  [[nodiscard]] T* pointer() const { return reinterpret_cast<T*>(entries().start); }

  // `fill` gets the dense rows. Without a `variation`, all draws give those values.
  template <class Fill>
  void generate(Fill fill, const Variation& variation = {}) {
    variation_ = count_ > 0 ? variation : Variation();
    key_ = key_on_host_ = decoded_key_ = 0;
    if (count_ > 0) fill(std::span<T>(host_.get(), count_));
    if (encoded_) {
      parallel_for(count_, 2, [&](std::size_t begin, std::size_t end) {
        encode(std::span(&host_[begin], end - begin), stored_, &encoded_[begin * stored_.bytes()]);
      });
    }
    if (stored_.is_8_bit()) decode_pool();
    upload();
  }

  void redraw(std::uint64_t draw) {
    const std::uint64_t key =
        draw == 0 || variation_.anchor == 0 ? 0 : RandomField(draw).bits(name().front());
    const std::uint64_t before = std::exchange(key_, key);
    if (key == before) return;
    Passes* const passes = device().passes();
    passes != nullptr ? passes->redraw(change_of(on_device_.get(), before)) : upload();
  }

  // Queues the copy of the pool, or without one a fill with `blank`.
  void stage(std::uint8_t blank = kPoisonByte) {
    if (count_ == 0) return fill_entries(blank);
    copy_rows(device(), extent().regions_at(entries().start),
              on_device_ ? on_device_.get() : as_stored());
  }

  // The present draw, times its scales. Threads may ask for it at the same time.
  [[nodiscard]] MatrixView<T> staged() const {
    const std::scoped_lock lock(catching_up_);
    static_cast<void>(as_stored());
    if (encoded_ && std::exchange(decoded_key_, key_) != key_) decode_pool();
    return view_at(host_.get(), dense());
  }
  // For a scan: the present draw, and the matrix itself, whose start the scanner knows.
  [[nodiscard]] ScanMatrix scanned_pool() const {
    if (!stored_.is_8_bit())
      return scanned(device().passes() != nullptr ? on_device_.get() : as_stored(), dense());
    if (!widened_) return scan_matrix(staged().data, ElementType::of<T>(), staged());
    device().passes()->widen(widening(on_device_.get(), scaling_on_device_, widened_.get()));
    return scan_matrix(widened_.get(), ElementType::of<T>(), view_at(nullptr, dense()));
  }
  [[nodiscard]] ScanMatrix scanned_entries() const { return scanned(nullptr, extent()); }

  // Views the entries in a fetched image. For a 16-bit type, the view is valid only until the next
  // call.
  [[nodiscard]] MatrixView<T> view_of(const std::byte* image) const {
    if (!encoded_) return view_at(reinterpret_cast<const T*>(entries_in(image)), extent());
    decoded_.resize(extent().entry_bytes() / stored_.bytes());
    decode_all(entries_in(image), decoded_);
    return view_at(decoded_.data(), extent());
  }

  // Describes how a launch has changed this input or its guards. The text is empty if it has not.
  [[nodiscard]] std::string alteration(std::byte* image) const {
    return fetch_and_compare(image, as_stored());
  }

  [[nodiscard]] double sum_in(const std::byte* image) const {
    const T* start = view_of(image).data;
    long double sum = 0;
    for (std::size_t row = 0; row < extent().count * extent().rows; ++row) {
      const T* first = start + extent().start_of(row);
      sum = std::accumulate(first, first + extent().columns, sum);
    }
    return static_cast<double>(sum);
  }

  void repair() {
    paint_guards();
    upload();  // a stray write may have gone past the guards
  }

 private:
  // How the pool lies in memory.
  [[nodiscard]] Extent dense() const {
    Extent pool = extent();
    pool.pitch = pool.columns;
    pool.gap = 0;
    return pool;
  }

  [[nodiscard]] static MatrixView<T> view_at(const T* start, const Extent& lie) {
    const MatrixView<T> in_memory{start,     lie.rows, lie.columns,
                                  lie.pitch, 1,        lie.count > 1 ? lie.step() : 0};
    return lie.is_transposed ? in_memory.transposed() : in_memory;
  }

  [[nodiscard]] ScanMatrix scanned(const void* start, const Extent& lie) const {
    return scan_matrix(start, stored_, view_at(nullptr, lie));
  }

  [[nodiscard]] Redraw change_of(void* pool, std::uint64_t from) const {
    return {pool, stored_, static_cast<std::int64_t>(count_), variation_, from, key_};
  }

  // The host's pool follows the draws only when it is needed.
  [[nodiscard]] const std::byte* as_stored() const {
    std::byte* pool = encoded_ ? encoded_.get() : reinterpret_cast<std::byte*>(host_.get());
    if (key_on_host_ != key_) host_passes().redraw(change_of(pool, key_on_host_));
    key_on_host_ = key_;
    return pool;
  }

  [[nodiscard]] Widening widening(const void* from, const OperandScaling& scaling, void* to) const {
    return {from, stored_, static_cast<std::int64_t>(count_), scaling, to, std::is_integral_v<T>};
  }

  void decode_pool() const {
    stored_.is_8_bit() ? host_passes().widen(widening(encoded_.get(), scaling_, host_.get()))
                       : decode_all(encoded_.get(), {host_.get(), count_});
  }

  void decode_all(const std::byte* bytes, std::span<T> values) const {
    parallel_for(values.size(), 1, [&](std::size_t begin, std::size_t end) {
      decode(bytes + begin * stored_.bytes(), stored_, values.subspan(begin, end - begin));
    });
  }

  void upload() {
    const std::byte* pool = as_stored();
    if (on_device_) device().upload(on_device_.get(), pool, count_ * stored_.bytes());
  }

  ElementType stored_;
  std::size_t count_;
  Variation variation_;
  std::uint64_t key_ = 0;
  mutable std::uint64_t key_on_host_ = 0, decoded_key_ = 0;
  mutable std::mutex catching_up_;
  std::unique_ptr<T[]> host_;
  std::unique_ptr<std::byte[]> encoded_;  // the same, if the device has it in a shorter type
  mutable std::vector<T> decoded_;
  DeviceMemory on_device_;  // null where the device is the host
  DeviceMemory widened_;    // for the scans of an 8-bit operand on a GPU
  OperandScaling scaling_, scaling_on_device_;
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
    const auto count = static_cast<double>(extent.count);
    const double column_bytes = count * static_cast<double>(extent.rows * extent.element_bytes);
    const double bytes = column_bytes * static_cast<double>(extent.pitch) +
                         count * static_cast<double>(extent.gap * extent.element_bytes) +
                         2.0 * static_cast<double>(extent.guard_bytes());
    guarded += bytes;
    largest = std::max(largest, bytes);
    if (i < pooled) pools += column_bytes * static_cast<double>(extent.columns);
  }
  return {guarded + pools, pools + largest};
}

}  // namespace gemmlab
