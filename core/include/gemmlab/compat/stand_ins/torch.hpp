// In place of PyTorch: just enough of a tensor for a launcher to read its sizes and its pointer,
// and to make its result.
#pragma once

#include <cuda_bf16.h>
#include <gemmlab/operands.hpp>
#include <gemmlab/runtime.hpp>
#include <iostream>
#include <optional>
#include <sstream>

namespace c10 {

// In the order of gemmlab's table of types.
enum class ScalarType : std::uint8_t {
  Double,
  Float,
  Int,
  Half,
  BFloat16,
  Float8_e4m3fn,
  Float8_e5m2,
  Float8_e4m3fnuz,
  Float8_e5m2fnuz,
  Char
};
inline constexpr ScalarType kDouble = ScalarType::Double, kFloat64 = kDouble,
                            kFloat = ScalarType::Float, kFloat32 = kFloat, kInt = ScalarType::Int,
                            kInt32 = kInt, kHalf = ScalarType::Half, kFloat16 = kHalf,
                            kBFloat16 = ScalarType::BFloat16,
                            kFloat8_e4m3fn = ScalarType::Float8_e4m3fn,
                            kFloat8_e5m2 = ScalarType::Float8_e5m2,
                            kFloat8_e4m3fnuz = ScalarType::Float8_e4m3fnuz,
                            kFloat8_e5m2fnuz = ScalarType::Float8_e5m2fnuz,
                            kChar = ScalarType::Char, kInt8 = kChar;

template <class T>
inline constexpr auto kScalarTypeOf = static_cast<ScalarType>(gemmlab::ElementType::of<T>().row());

using Half = gemmlab::Half;
using BFloat16 = gemmlab::BFloat16;
using Float8_e4m3fn = gemmlab::E4m3;
using Float8_e5m2 = gemmlab::E5m2;
using Float8_e4m3fnuz = gemmlab::E4m3Fnuz;
using Float8_e5m2fnuz = gemmlab::E5m2Fnuz;

struct Device {
  [[nodiscard]] static bool is_cuda() { return true; }
  [[nodiscard]] static int index() { return 0; }
  [[nodiscard]] Device type() const { return *this; }
  bool operator==(const Device&) const = default;
};
inline constexpr Device kCUDA;

struct TensorOptions {
  TensorOptions(ScalarType type = kFloat) : type_(type) {}  // NOLINT(*-explicit-constructor)
  [[nodiscard]] ScalarType dtype() const { return type_; }
  [[nodiscard]] static TensorOptions dtype(ScalarType type) { return type; }
  template <class... Place>
  [[nodiscard]] TensorOptions device(Place... /*place*/) const {
    return *this;
  }

 private:
  ScalarType type_;
};

inline std::ostream& operator<<(std::ostream& out, const TensorOptions& options) {
  return out << gemmlab::ElementType::names().at(static_cast<int>(options.dtype()));
}

using IntArrayRef = std::vector<std::int64_t>;

namespace cuda {

// Always the default stream, on which such a launcher is timed.
struct CUDAStream {
  [[nodiscard]] static hipStream_t stream() { return nullptr; }
  operator hipStream_t() const { return stream(); }  // NOLINT(*-explicit-constructor)
};
inline CUDAStream getCurrentCUDAStream(int /*device*/ = 0) { return {}; }
inline CUDAStream getDefaultCUDAStream(int /*device*/ = 0) { return {}; }

struct CUDAGuard {
  explicit CUDAGuard(Device /*device*/) {}
};
using OptionalCUDAGuard = CUDAGuard;

}  // namespace cuda

template <class... Parts>
void require(bool holds, const char* condition, const Parts&... parts) {
  if (holds) return;
  std::ostringstream message;
  ((message << "the check " << condition << " failed. ") << ... << parts);
  throw std::runtime_error(message.str());
}

}  // namespace c10

#define TORCH_CHECK(condition, ...) ::c10::require(condition, #condition __VA_OPT__(, ) __VA_ARGS__)
#define AT_ASSERTM(...) TORCH_CHECK(__VA_ARGS__)
#define C10_CUDA_CHECK(status) ::gemmlab::check(status)
#define AT_CUDA_CHECK(status) ::gemmlab::check(status)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() ::gemmlab::check(hipGetLastError(), "the launch")

namespace at {

using namespace c10;

// A dense array on the device.
class Tensor {
 public:
  template <class T>
  static Tensor gemmlab_view(T* entries, const IntArrayRef& sizes, bool by_columns) {
    return {{entries, [](void*) {}}, sizes, kScalarTypeOf<T>, by_columns};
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
    Tensor made{nullptr, sizes, type, false};
    made.memory_ = gemmlab::workspace<char>(made.nbytes());
    return made;
  }

  [[nodiscard]] std::int64_t dim() const { return std::ssize(sizes_); }
  [[nodiscard]] const IntArrayRef& sizes() const { return sizes_; }
  [[nodiscard]] std::int64_t size(std::int64_t side) const {
    return sizes_.at((side + dim()) % dim());
  }
  [[nodiscard]] std::int64_t stride(std::int64_t side) const {
    std::int64_t step = 1;
    for (std::int64_t other = 0; other < dim(); ++other) {
      const std::int64_t own = (side + dim()) % dim();
      if (by_columns_ ? other < own : other > own) step *= size(other);
    }
    return step;
  }
  [[nodiscard]] std::int64_t numel() const {
    return by_columns_ ? size(-1) * stride(-1) : size(0) * stride(0);
  }
  [[nodiscard]] std::size_t element_size() const {
    return type_ == kDouble ? 8 : type_ <= kInt ? 4 : type_ <= kBFloat16 ? 2 : 1;
  }
  [[nodiscard]] std::size_t nbytes() const { return numel() * element_size(); }

  [[nodiscard]] ScalarType scalar_type() const { return type_; }
  [[nodiscard]] ScalarType dtype() const { return type_; }
  [[nodiscard]] TensorOptions options() const { return type_; }
  [[nodiscard]] static Device device() { return {}; }
  [[nodiscard]] static Device type() { return {}; }
  [[nodiscard]] static bool is_cuda() { return true; }
  [[nodiscard]] bool defined() const { return data_ptr() != nullptr; }
  [[nodiscard]] bool is_contiguous() const { return !by_columns_; }
  [[nodiscard]] Tensor contiguous() const {
    if (by_columns_) throw gemmlab::Declined("it needs row-major tensors");
    return *this;
  }

  template <class T = void>
  [[nodiscard]] T* data_ptr() const {
    if constexpr (gemmlab::kIsElement<std::remove_const_t<T>>) {
      if (kScalarTypeOf<std::remove_const_t<T>> != type_)
        throw gemmlab::Declined("it needs tensors of another type");
    }
    return static_cast<T*>(memory_.get());
  }
  const Tensor& zero_() const {  // NOLINT(*-nodiscard)
    gemmlab::check(hipMemsetAsync(data_ptr(), 0, nbytes(), nullptr));
    return *this;
  }

 private:
  Tensor(std::shared_ptr<void> memory, IntArrayRef sizes, ScalarType type, bool by_columns)
      : memory_(std::move(memory)),
        sizes_(std::move(sizes)),
        type_(type),
        by_columns_(by_columns) {}

  std::shared_ptr<void> memory_;
  IntArrayRef sizes_;
  ScalarType type_;
  bool by_columns_;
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
