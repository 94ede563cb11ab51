// The values that a user's function or call can be given, in whatever types it takes them.
#pragma once

#include <gemmlab/gemm.hpp>
#include <optional>

struct cublasContext;
struct _rocblas_handle;

namespace gemmlab::plain {

template <class T>
inline constexpr bool kIsElement = std::is_same_v<T, double> || std::is_same_v<T, float> ||
                                   std::is_same_v<T, int> || std::is_same_v<T, unsigned>;

template <class Parameter>
using Pointee = std::remove_cv_t<std::remove_pointer_t<std::remove_cvref_t<Parameter>>>;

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
      (std::is_same_v<Pointee<Parameter>, T> || std::is_void_v<Pointee<Parameter>>))
    return std::is_const_v<std::remove_pointer_t<Parameter>> ? kInput : kPointer;
  if (std::is_floating_point_v<Parameter>) return kReal;
  return std::is_integral_v<Parameter> ? kInteger : kOther;
}

// What lasts from one launch of a case to the next. The first launch, which is not timed, makes it.
template <class T>
class Kept {
 public:
  // In managed memory, since either the host or the device may read it.
  T* address_of(T scalar, bool is_beta) {
    if (!scalars_) {
      T* memory = nullptr;
      check(hipMallocManaged(&memory, 2 * sizeof(T)), "allocating alpha and beta");
      scalars_.reset(memory, [](T* owned) { static_cast<void>(hipFree(owned)); });
    }
    T* address = scalars_.get() + (is_beta ? 1 : 0);
    std::optional<T>& written = is_beta ? beta_ : alpha_;
    if (written != scalar) {
      check(hipDeviceSynchronize());
      *address = scalar;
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
      require(cublasSetStream_v2(made, stream));
    } else {
      if (is_first) require(rocblas_create_handle(&made));
      if (is_first) handle_.reset(made, [](Handle owned) { rocblas_destroy_handle(owned); });
      require(rocblas_set_stream(made, stream));
    }
    return made;
  }

 private:
  std::shared_ptr<T> scalars_;
  std::optional<T> alpha_, beta_;
  std::shared_ptr<void> handle_;
};

// Those of one launch.
template <class T>
struct Values {
  const LayoutGemm<T>& g;
  hipStream_t stream;
  Kept<T>& kept;

  // Without `const`, which few functions ask for. The verdict sees if an input is written.
  [[nodiscard]] T* matrix(Argument which) const {
    return which == Argument::kC ? g.c : const_cast<T*>(which == Argument::kA ? g.a : g.b);
  }

  template <Tensor View>
  [[nodiscard]] View tensor(Argument which) const {
    if (which == Argument::kA)
      return View::gemmlab_view(matrix(which), g.m, g.k, g.layout.a_by_columns);
    if (which == Argument::kB)
      return View::gemmlab_view(matrix(which), g.k, g.n, g.layout.b_by_columns);
    return View::gemmlab_view(g.c, g.m, g.n, g.layout.c_by_columns);
  }

  template <class Parameter>
  [[nodiscard]] Parameter as(Argument which, int setting = 0) const {
    constexpr ParameterKind kKind = kind_of<T, Parameter>();
    const bool is_scalar = which == Argument::kAlpha || which == Argument::kBeta;
    const T scalar = which == Argument::kAlpha ? g.alpha : g.beta;
    if constexpr (kKind == ParameterKind::kStream) {
      return stream;
    } else if constexpr (kKind == ParameterKind::kHandle) {
      return kept.template handle<Parameter>(stream);
    } else if constexpr (Tensor<Parameter>) {
      return tensor<Parameter>(which);
    } else if constexpr (std::is_pointer_v<Parameter>) {
      return is_scalar ? kept.address_of(scalar, which == Argument::kBeta) : matrix(which);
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
