// The values that a user's function or call can be given, in whatever types it takes them.
#pragma once

#include <cstring>
#include <gemmlab/gemm.hpp>
#include <optional>

struct cublasContext;
struct _rocblas_handle;

namespace gemmlab::plain {

template <class Parameter>
using Pointee = std::remove_cv_t<std::remove_pointer_t<std::remove_cvref_t<Parameter>>>;

// The type of the lanes of a vector such as float4 or half2, and any other type as it is. A float2
// is no such vector, as it is more often a complex number.
template <class Type>
constexpr auto lane_of() {
  if constexpr (requires {
                  typename Type::value_type;
                  std::declval<Type&>().w;
                }) {
    return std::type_identity<typename Type::value_type>();
  } else if constexpr (
      requires { std::declval<Type&>().w; } ||
      requires { requires kIs16Bit<decltype(std::declval<Type&>().y)>; }) {
    return std::type_identity<decltype(std::declval<Type&>().y)>();
  } else {
    return std::type_identity<Type>();
  }
}
template <class Parameter>
using ElementAt = typename decltype(lane_of<Pointee<Parameter>>())::type;

template <class Parameter>
concept Tensor = requires { Parameter::gemmlab_spare(); };

template <class T, class Declared>
constexpr ParameterKind kind_of() {
  using Parameter = std::remove_cvref_t<Declared>;
  using enum ParameterKind;
  if (std::is_same_v<Parameter, hipStream_t>) return kStream;
  if (std::is_same_v<Parameter, cublasContext*> || std::is_same_v<Parameter, _rocblas_handle*>)
    return kHandle;
  if (Tensor<Parameter>) return kTensor;
  if (std::is_pointer_v<Parameter> &&
      (std::is_same_v<ElementAt<Parameter>, T> || std::is_same_v<ElementAt<Parameter>, SumOf<T>> ||
       std::is_void_v<Pointee<Parameter>>))
    return std::is_const_v<std::remove_pointer_t<Parameter>> ? kInput : kPointer;
  if (std::is_floating_point_v<Parameter> || kIs16Bit<Parameter>) return kReal;
  return std::is_integral_v<Parameter> ? kInteger : kOther;
}

// A 16-bit type may have no conversion on the host, so it gets its bits from gemmlab's.
template <class Scalar>
Scalar scalar_as(double value) {
  if constexpr (kIs16Bit<Scalar>) {
    const OwnType<Scalar> own = value;
    Scalar scalar;
    std::memcpy(static_cast<void*>(&scalar), &own, sizeof scalar);
    return scalar;
  } else {
    return static_cast<Scalar>(value);
  }
}

// What lasts from one launch of a case to the next. The first launch, which is not timed, makes it.
class Kept {
 public:
  // The scalar is kept in managed memory, since either the host or the device may read it.
  template <class Scalar>
  Scalar* address_of(double scalar, bool is_beta) {
    if (!scalars_) {
      double* memory = nullptr;
      check(hipMallocManaged(&memory, 2 * sizeof(double)), "allocating alpha and beta");
      scalars_.reset(memory, [](double* owned) { static_cast<void>(hipFree(owned)); });
    }
    auto* address = reinterpret_cast<Scalar*>(scalars_.get() + (is_beta ? 1 : 0));
    std::optional<double>& written = is_beta ? beta_ : alpha_;
    if (written != scalar) {
      check(hipDeviceSynchronize());
      *address = scalar_as<Scalar>(scalar);
      written = scalar;
    }
    return address;
  }

  // The library's functions are found where the user's file has declared them.
  template <class Handle>
  Handle handle(hipStream_t stream) {
    const auto require = [](int status) {
      if (status != 0)
        throw std::runtime_error("making a BLAS handle failed with status " +
                                 std::to_string(status));
    };
    auto made = static_cast<Handle>(handle_.get());
    const bool is_first = handle_.use_count() == 0;
    if constexpr (std::is_same_v<Handle, cublasContext*>) {
      if (is_first) require(cublasCreate_v2(&made));
      if (is_first) handle_.reset(made, [](Handle owned) { cublasDestroy_v2(owned); });
      if (is_first) require(cublasSetMathMode(made, FullSums()));
      require(cublasSetStream_v2(made, stream));
    } else {
      if (is_first) require(rocblas_create_handle(&made));
      if (is_first) handle_.reset(made, [](Handle owned) { rocblas_destroy_handle(owned); });
      require(rocblas_set_stream(made, stream));
    }
    return made;
  }

 private:
  // CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION. Without it, cuBLAS may sum in 16 bits.
  struct FullSums {
    template <class Mode>
    operator Mode() const {  // NOLINT(*-explicit-constructor): only the user's file has that type
      return static_cast<Mode>(16);
    }
  };

  std::shared_ptr<double> scalars_;
  std::optional<double> alpha_, beta_;
  std::shared_ptr<void> handle_;
};

// The values of one launch.
template <class T, class Out = T>
struct Values {
  LayoutGemm<T, Out> g;
  hipStream_t stream;
  Kept& kept;

  // The pointer is not const, because few functions declare their inputs so. The verdict reports
  // any write to an input.
  template <class Entry>
  [[nodiscard]] Entry* matrix(Argument which) const {
    const bool is_c = which == Argument::kC;
    if (!std::is_void_v<Entry> && !(is_c ? std::is_same_v<Entry, Out> : std::is_same_v<Entry, T>))
      throw Declined("A and B must have one type, and C that or float");
    return static_cast<Entry*>(is_c ? static_cast<void*>(g.c)
                                    : const_cast<T*>(which == Argument::kA ? g.a : g.b));
  }

  template <Tensor View>
  [[nodiscard]] View tensor(Argument which) const {
    if (which == Argument::kA)
      return View::gemmlab_view(matrix<T>(which), g.m, g.k, g.layout.a_by_columns);
    if (which == Argument::kB)
      return View::gemmlab_view(matrix<T>(which), g.k, g.n, g.layout.b_by_columns);
    return View::gemmlab_view(g.c, g.m, g.n, g.layout.c_by_columns);
  }

  template <class Parameter>
  [[nodiscard]] Parameter as(Argument which, int setting = 0) const {
    constexpr ParameterKind kKind = kind_of<T, Parameter>();
    const bool is_scalar = which == Argument::kAlpha || which == Argument::kBeta;
    const SumOf<T> scalar = which == Argument::kAlpha ? g.alpha : g.beta;
    if constexpr (kKind == ParameterKind::kStream) {
      return stream;
    } else if constexpr (kKind == ParameterKind::kHandle) {
      return kept.handle<Parameter>(stream);
    } else if constexpr (Tensor<Parameter>) {
      return tensor<Parameter>(which);
    } else if constexpr (std::is_pointer_v<Parameter>) {
      using Entry = ElementAt<Parameter>;
      using Scalar = std::conditional_t<std::is_void_v<Entry>, SumOf<T>, Entry>;
      if (is_scalar)
        return reinterpret_cast<Parameter>(
            kept.address_of<Scalar>(scalar, which == Argument::kBeta));
      return reinterpret_cast<Parameter>(matrix<Entry>(which));
    } else if constexpr (kIs16Bit<Parameter>) {
      return scalar_as<Parameter>(scalar);
    } else {
      return is_scalar ? static_cast<Parameter>(scalar) : fitted<Parameter>(size(which, setting));
    }
  }

 private:
  [[nodiscard]] std::int64_t size(Argument which, int setting) const {
    const std::array<std::int64_t, 6> sizes{g.m, g.n, g.k, g.lda, g.ldb, g.ldc};
    return which == Argument::kSetting
               ? setting
               : sizes.at(static_cast<int>(which) - static_cast<int>(Argument::kM));
  }

  template <class Number>
  static Number fitted(std::int64_t value) {
    if (static_cast<std::int64_t>(static_cast<Number>(value)) != value)
      throw Declined(std::to_string(value) + " does not fit in the type of its parameter");
    return static_cast<Number>(value);
  }
};

}  // namespace gemmlab::plain
