// In place of PyTorch: just enough of a tensor for a launcher to read its sizes and its pointer, to
// view it in another shape, and to make its result.
#pragma once

#include <gemmlab/compat/stand_ins/c10.hpp>
#include <numeric>

namespace at {

using namespace c10;

template <class T>
struct RestrictPtrTraits {};

template <class T, std::size_t Axes, template <class> class Traits = RestrictPtrTraits,
          class Index = std::int64_t>
struct GenericPackedTensorAccessor {
  __host__ __device__ decltype(auto) operator[](Index at) const {
    if constexpr (Axes == 1) {
      return entries[at * strides[0]];
    } else {
      GenericPackedTensorAccessor<T, Axes - 1, Traits, Index> inner{
          entries + at * strides[0], {}, {}};
      for (std::size_t axis = 1; axis < Axes; ++axis) {
        inner.sizes[axis - 1] = sizes[axis];
        inner.strides[axis - 1] = strides[axis];
      }
      return inner;
    }
  }
  [[nodiscard]] __host__ __device__ Index size(Index axis) const { return sizes[axis]; }
  [[nodiscard]] __host__ __device__ Index stride(Index axis) const { return strides[axis]; }
  [[nodiscard]] __host__ __device__ T* data() const { return entries; }

  T* entries;
  Index sizes[Axes], strides[Axes];
};
template <class T, std::size_t Axes, template <class> class Traits = RestrictPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, Axes, Traits, std::int32_t>;
template <class T, std::size_t Axes, template <class> class Traits = RestrictPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, Axes, Traits, std::int64_t>;

// An array on the device.
class Tensor {
 public:
  Tensor() = default;
  Tensor(std::shared_ptr<void> memory, IntArrayRef sizes, IntArrayRef strides, ScalarType type)
      : memory_(std::move(memory)),
        sizes_(std::move(sizes)),
        strides_(std::move(strides)),
        type_(type) {}

  template <class T>
  static Tensor gemmlab_view(T* entries, const IntArrayRef& sizes, bool by_columns) {
    return {{entries, [](void*) {}},
            sizes,
            by_columns ? IntArrayRef{1, sizes.front()} : dense_strides(sizes),
            kScalarTypeOf<T>};
  }
  // The next new tensor of this one's sizes and type is this one, so that a returned result needs
  // no copy.
  static std::optional<Tensor>& gemmlab_spare() {
    static std::optional<Tensor> spare;
    return spare;
  }
  static Tensor gemmlab_make(const IntArrayRef& sizes, ScalarType type) {
    const std::optional<Tensor> spare = gemmlab_spare();
    if (spare && spare->sizes_ == sizes && spare->type_ == type) {
      gemmlab_spare().reset();
      return *spare;
    }
    Tensor made{nullptr, sizes, dense_strides(sizes), type};
    made.memory_ = gemmlab::workspace<char>(made.nbytes());
    return made;
  }
  // Our copy is slower than PyTorch's, so it is made only where no speed is given.
  static inline bool gemmlab_may_copy = false;

  [[nodiscard]] std::int64_t dim() const { return std::ssize(sizes_); }
  [[nodiscard]] std::int64_t ndimension() const { return dim(); }
  [[nodiscard]] const IntArrayRef& sizes() const { return sizes_; }
  [[nodiscard]] const IntArrayRef& strides() const { return strides_; }
  [[nodiscard]] std::int64_t size(std::int64_t axis) const { return sizes_.at(from_start(axis)); }
  [[nodiscard]] std::int64_t stride(std::int64_t axis) const {
    return strides_.at(from_start(axis));
  }
  [[nodiscard]] std::int64_t numel() const { return count_of(sizes_); }
  [[nodiscard]] std::size_t element_size() const { return gemmlab_type(type_).bytes(); }
  [[nodiscard]] std::size_t nbytes() const { return numel() * element_size(); }

  [[nodiscard]] ScalarType scalar_type() const { return type_; }
  [[nodiscard]] ScalarType dtype() const { return type_; }
  [[nodiscard]] TensorOptions options() const { return type_; }
  [[nodiscard]] TensorOptions type() const { return type_; }
  [[nodiscard]] static Device device() { return {}; }
  [[nodiscard]] static int get_device() { return 0; }
  [[nodiscard]] static bool is_cuda() { return true; }
  [[nodiscard]] bool defined() const { return data_ptr() != nullptr; }
  [[nodiscard]] bool is_contiguous() const {
    const IntArrayRef dense = dense_strides(sizes_);
    for (std::int64_t axis = 0; axis < dim(); ++axis) {
      if (size(axis) > 1 && stride(axis) != dense[axis]) return false;
    }
    return true;
  }

  [[nodiscard]] Tensor contiguous() const {
    if (is_contiguous()) return *this;
    if (!gemmlab_may_copy) throw gemmlab::Declined("it needs row-major tensors");
    const Tensor copy = gemmlab_make(sizes_, type_);
    copy_axis(0, data_ptr<char>(), copy.data_ptr<char>());
    return copy;
  }
  [[nodiscard]] Tensor cuda() const { return *this; }
  [[nodiscard]] Tensor to(Device /*device*/) const { return *this; }
  [[nodiscard]] Tensor to(ScalarType type) const {
    if (type != type_)
      throw gemmlab::Declined("it converts tensors, and gemmlab's stand-in for PyTorch cannot");
    return *this;
  }
  [[nodiscard]] Tensor transpose(std::int64_t one, std::int64_t other) const {
    Tensor turned = *this;
    for (IntArrayRef* values : {&turned.sizes_, &turned.strides_})
      std::swap(values->at(from_start(one)), values->at(from_start(other)));
    return turned;
  }
  [[nodiscard]] Tensor t() const { return transpose(0, -1); }
  [[nodiscard]] Tensor reshape(IntArrayRef sizes) const {
    if (const std::int64_t count = count_of(sizes); count < 0)
      std::ranges::replace(sizes, -1, numel() / -count);
    TORCH_CHECK(count_of(sizes) == numel(), "A tensor of ", sizes_, "cannot become one of ", sizes);
    return {contiguous().memory_, sizes, dense_strides(sizes), type_};
  }
  [[nodiscard]] Tensor view(const IntArrayRef& sizes) const { return reshape(sizes); }

  template <class T = void>
  [[nodiscard]] T* data_ptr() const {
    if constexpr (gemmlab::kIsElement<std::remove_const_t<T>>) {
      if (kScalarTypeOf<std::remove_const_t<T>> != type_)
        throw gemmlab::Declined("it needs tensors of another type");
    }
    return static_cast<T*>(memory_.get());
  }
  template <class T>
  [[nodiscard]] T* data() const {
    return data_ptr<T>();
  }
  template <class T, std::size_t Axes, template <class> class Traits = RestrictPtrTraits>
  [[nodiscard]] auto packed_accessor32() const {
    return accessor(PackedTensorAccessor32<T, Axes, Traits>{data_ptr<T>(), {}, {}});
  }
  template <class T, std::size_t Axes, template <class> class Traits = RestrictPtrTraits>
  [[nodiscard]] auto packed_accessor64() const {
    return accessor(PackedTensorAccessor64<T, Axes, Traits>{data_ptr<T>(), {}, {}});
  }
  const Tensor& zero_() const {  // NOLINT(*-nodiscard)
    gemmlab::check(hipMemsetAsync(data_ptr(), 0, nbytes(), nullptr));
    return *this;
  }

 private:
  static std::int64_t count_of(const IntArrayRef& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies());
  }
  static IntArrayRef dense_strides(const IntArrayRef& sizes) {
    IntArrayRef strides = sizes;
    std::exclusive_scan(sizes.rbegin(), sizes.rend(), strides.rbegin(), std::int64_t{1},
                        std::multiplies());
    return strides;
  }
  [[nodiscard]] std::size_t from_start(std::int64_t axis) const {
    return axis < 0 ? axis + dim() : axis;
  }

  // Returns where the copy ends.
  char* copy_axis(std::int64_t axis, const char* from, char* to) const {
    const std::size_t bytes = element_size();
    if (axis + 1 == dim()) {
      gemmlab::check(hipMemcpy2DAsync(to, bytes, from, stride(axis) * bytes, bytes, size(axis),
                                      hipMemcpyDeviceToDevice, nullptr));
      return to + size(axis) * bytes;
    }
    for (std::int64_t at = 0; at < size(axis); ++at)
      to = copy_axis(axis + 1, from + at * stride(axis) * bytes, to);
    return to;
  }

  template <class Accessor>
  [[nodiscard]] Accessor accessor(Accessor made) const {
    TORCH_CHECK(std::ssize(made.sizes) == dim(), "The tensor has ", dim(), " axes");
    std::ranges::copy(sizes_, made.sizes);
    std::ranges::copy(strides_, made.strides);
    return made;
  }

  std::shared_ptr<void> memory_;
  IntArrayRef sizes_ = {0}, strides_ = {1};
  ScalarType type_ = kFloat;
};

inline Device device_of(const Tensor& /*tensor*/) { return {}; }
inline TensorOptions dtype(ScalarType type) { return type; }
inline TensorOptions device(Device /*device*/) { return {}; }
inline Tensor empty(const IntArrayRef& sizes, TensorOptions options = {}) {
  return Tensor::gemmlab_make(sizes, options.dtype());
}
inline Tensor zeros(const IntArrayRef& sizes, TensorOptions options = {}) {
  return empty(sizes, options).zero_();
}
inline Tensor empty_like(const Tensor& other) { return empty(other.sizes(), other.options()); }
inline Tensor zeros_like(const Tensor& other) { return zeros(other.sizes(), other.options()); }

}  // namespace at

namespace torch {
using namespace at;
}  // namespace torch
