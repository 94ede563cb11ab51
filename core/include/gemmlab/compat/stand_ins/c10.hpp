// In place of PyTorch: what a tensor is made of, and the checks and the streams around it.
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
  friend std::ostream& operator<<(std::ostream& out, Device /*device*/) { return out << "cuda"; }
};
inline constexpr Device kCUDA;

struct TensorOptions {
  TensorOptions(ScalarType type = kFloat) : type_(type) {}  // NOLINT(*-explicit-constructor)
  [[nodiscard]] ScalarType dtype() const { return type_; }
  [[nodiscard]] static bool is_cuda() { return true; }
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

inline gemmlab::ElementType gemmlab_type(ScalarType type) {
  return gemmlab::ElementType::named(gemmlab::ElementType::names().at(static_cast<int>(type)))
      .value_or(gemmlab::ElementType());
}

struct IntArrayRef : std::vector<std::int64_t> {
  using vector::vector;
  IntArrayRef(vector values) : vector(std::move(values)) {}  // NOLINT(*-explicit-constructor)
  [[nodiscard]] vector vec() const { return *this; }

  friend std::ostream& operator<<(std::ostream& out, const IntArrayRef& values) {
    for (const std::int64_t value : values) out << value << ' ';
    return out;
  }
};

using std::nullopt;
using std::optional;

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
#define AT_ASSERT(...) TORCH_CHECK(__VA_ARGS__)
#define AT_ERROR(...) TORCH_CHECK(false, __VA_ARGS__)
#define TORCH_INTERNAL_ASSERT(...) TORCH_CHECK(__VA_ARGS__)
#define C10_CUDA_CHECK(status) ::gemmlab::check(status)
#define AT_CUDA_CHECK(status) ::gemmlab::check(status)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() ::gemmlab::check(hipGetLastError(), "the launch")

// The types that PyTorch's macros dispatch to. A kernel is compiled for each.
#define GEMMLAB_DISPATCH_TO_(T, given, ...)                             \
  if (::c10::TensorOptions(given).dtype() == ::c10::kScalarTypeOf<T>) { \
    using scalar_t [[maybe_unused]] = T;                                \
    return __VA_ARGS__();                                               \
  }
#define AT_DISPATCH_FLOATING_TYPES(given, name, ...)               \
  [&] {                                                            \
    GEMMLAB_DISPATCH_TO_(float, given, __VA_ARGS__)                \
    GEMMLAB_DISPATCH_TO_(double, given, __VA_ARGS__)               \
    throw ::gemmlab::Declined("it needs tensors of another type"); \
  }()
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(given, name, ...)    \
  [&] {                                                          \
    GEMMLAB_DISPATCH_TO_(::c10::Half, given, __VA_ARGS__)        \
    return AT_DISPATCH_FLOATING_TYPES(given, name, __VA_ARGS__); \
  }()
