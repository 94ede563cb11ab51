// The values that a user's function or call can be given, in whatever types it takes them.
#pragma once

#include <cstring>
#include <gemmlab/gemm.hpp>

struct cublasContext;
struct _rocblas_handle;

namespace gemmlab::plain {

template <class Parameter>
using Pointee = std::remove_cv_t<std::remove_pointer_t<std::remove_cvref_t<Parameter>>>;

// The type of the lanes of a vector such as float4 or half2, and any other type as it is. A float2
// is no such vector, but a complex number.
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
// Through one pointer, or through two.
template <class Parameter>
using ElementAt = typename decltype(lane_of<Pointee<Pointee<Parameter>>>())::type;

template <class Parameter>
inline constexpr bool kIsList = std::is_pointer_v<Pointee<Parameter>>;

template <class Parameter>
concept Tensor = requires { Parameter::gemmlab_spare(); };

// In a call, an array of pointers. C++ does not turn T** into const T**, which many kernels take.
template <class Entry>
struct AnyList {
  using ListedEntry = Entry;
  void* pointers;

  template <class Pointer>
    requires std::is_convertible_v<Entry*, Pointer> && std::is_pointer_v<Pointer>
  operator Pointer*() const {  // NOLINT(*-explicit-constructor)
    return static_cast<Pointer*>(pointers);
  }
};

// Many kernels take FP8 entries as plain bytes.
template <class Entry, class T>
inline constexpr bool kCanHold =
    std::is_same_v<Entry, T> || std::is_void_v<Entry> ||
    (kIsComplex<T> && std::is_same_v<OwnType<Entry>, OwnType<T>>) ||
    (kIs8Bit<T> && (std::is_same_v<OwnType<Entry>, OwnType<T>> ||
                    std::is_same_v<Entry, unsigned char> || std::is_same_v<Entry, char>));

template <class T, class Declared>
constexpr ParameterKind kind_of() {
  using Parameter = std::remove_cvref_t<Declared>;
  using enum ParameterKind;
  if (std::is_same_v<Parameter, hipStream_t>) return kStream;
  if (std::is_same_v<Parameter, cublasContext*> || std::is_same_v<Parameter, _rocblas_handle*>)
    return kHandle;
  if (Tensor<Parameter>) return kTensor;
  using Entry = ElementAt<Parameter>;
  if (std::is_pointer_v<Parameter> && (kCanHold<Entry, T> || std::is_same_v<Entry, SumOf<T>> ||
                                       (kIs8Bit<T> && kIsElement<Entry> && !kIs8Bit<Entry>))) {
    if (kIsList<Parameter>)
      return std::is_const_v<std::remove_pointer_t<Pointee<Parameter>>> ? kInputList : kList;
    return std::is_const_v<std::remove_pointer_t<Parameter>> ? kInput : kPointer;
  }
  if (std::is_floating_point_v<Parameter> || kIs16Bit<Parameter> ||
      (kIsComplex<T> && kIsComplex<Parameter>))
    return kReal;
  return std::is_integral_v<Parameter> ? kInteger : kOther;
}

// A 16-bit type may have no conversion on the host, so it gets its bits from gemmlab's.
template <class Scalar>
Scalar scalar_as(Complex<double> value) {
  if constexpr (kIs16Bit<Scalar>) {
    const OwnType<Scalar> own = value.real;
    Scalar scalar;
    std::memcpy(static_cast<void*>(&scalar), &own, sizeof scalar);
    return scalar;
  } else {
    if (!kIsComplex<Scalar> && value.imag != 0) throw Declined("its alpha and beta are real");
    return scalar_of<Scalar>(value.real, value.imag);
  }
}

// What lasts from one launch of a case to the next. The first launch, which is not timed, makes it.
// plain/add.cpp has the rest of it.
class Kept {
 public:
  // A copy of alpha or beta that either the host or the device may read.
  virtual void* address_of(const void* scalar, std::size_t bytes, bool is_beta) = 0;
  // A pointer to each matrix of a batch.
  virtual void* list_of(int operand, void* first, std::int64_t bytes_apart, int count) = 0;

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

 protected:
  ~Kept() = default;

 private:
  // CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION. Without it, cuBLAS may sum in 16 bits.
  struct FullSums {
    template <class Mode>
    operator Mode() const {  // NOLINT(*-explicit-constructor): only the user's file has that type
      return static_cast<Mode>(16);
    }
  };

  std::shared_ptr<void> handle_;
};

// A batch of one has the strides that a longer one would have.
template <class Batch>
std::array<std::int64_t, 3> strides_of(const Batch& g) {
  if (g.batch_count > 1) return {g.stride_a, g.stride_b, g.stride_c};
  const Product one = g.described();
  return {one.a.span(g.m, g.k), one.b.span(g.k, g.n), one.c.span(g.m, g.n)};
}

// The values of one launch.
template <class T, class Out = T>
struct Values {
  AnyGemm<T, Out> g;
  hipStream_t stream;
  Kept& kept;
  bool has_batch_axis;

  // The pointer is not const, because few functions declare their inputs so. The verdict reports
  // any write to an input.
  template <class Entry>
  [[nodiscard]] Entry* matrix(Argument which) const {
    const bool is_c = which == Argument::kC;
    if (!(is_c ? kCanHold<Entry, Out> : kCanHold<Entry, T>))
      throw Declined(kIs8Bit<T> ? "A and B must have one 8-bit type, and C a wider one"
                                : "A and B must have one type, and C that or float");
    return static_cast<Entry*>(is_c ? static_cast<void*>(g.c)
                                    : const_cast<T*>(which == Argument::kA ? g.a : g.b));
  }

  template <class Entry>
  [[nodiscard]] Entry* bias() const {
    if constexpr (kIsElement<Entry>) {
      if (g.bias.start != nullptr && g.bias.type != ElementType::of<Entry>())
        throw Declined(std::string("its bias has another type; try --bias-dtype ") +
                       (std::is_same_v<Entry, BiasOf<T, Out>> ? "same" : "f32"));
    }
    return static_cast<Entry*>(g.bias.start);
  }

  [[nodiscard]] Scales scales(Argument which) const {
    if constexpr (kIs8Bit<T>) return which == Argument::kScaleA ? g.scale_a : g.scale_b;
    return {};
  }

  template <class Entry>
  [[nodiscard]] void* scales_as(Argument which) const {
    if (!kCanHold<Entry, float>) throw Declined("its scales must be floats");
    return const_cast<float*>(scales(which).start);
  }

  template <class Entry>
  [[nodiscard]] void* list(Argument which) const {
    const int operand = static_cast<int>(which) - static_cast<int>(Argument::kListOfA);
    const std::int64_t bytes = which == Argument::kListOfC ? sizeof(Out) : sizeof(T);
    return kept.list_of(operand, matrix<Entry>(static_cast<Argument>(operand)),
                        strides_of(g).at(operand) * bytes, g.batch_count);
  }

  template <Tensor View>
  [[nodiscard]] View tensor(Argument which) const {
    const auto view = [&](auto* entries, int rows, int columns, bool by_columns) {
      if (!has_batch_axis) return View::gemmlab_view(entries, {rows, columns}, by_columns);
      if (by_columns) throw Declined("it needs row-major tensors");
      const bool is_shared = strides_of(g).at(static_cast<int>(which)) == 0;
      return is_shared ? View::gemmlab_view(entries, {rows, columns}, false)
                       : View::gemmlab_view(entries, {g.batch_count, rows, columns}, false);
    };
    if (which == Argument::kA) return view(matrix<T>(which), g.m, g.k, g.layout.a_by_columns);
    if (which == Argument::kB) return view(matrix<T>(which), g.k, g.n, g.layout.b_by_columns);
    if (which == Argument::kC) return view(g.c, g.m, g.n, g.layout.c_by_columns);
    if (which != Argument::kBias) {
      const Scales own = scales(which);
      const bool is_a = which == Argument::kScaleA;
      const int across = own.across(is_a ? g.m : g.n), along = own.along(g.k);
      return View::gemmlab_view(
          const_cast<float*>(own.start), {is_a ? across : along, is_a ? along : across},
          own.change_along_k() && is_a == (own.line_stride < own.block_stride));
    }
    const int length = g.described().bias_length();
    return g.bias.type == ElementType::of<BiasOf<T, Out>>()
               ? View::gemmlab_view(bias<BiasOf<T, Out>>(), {length}, false)
               : View::gemmlab_view(bias<SumOf<Out>>(), {length}, false);
  }

  template <class Parameter>
  [[nodiscard]] Parameter as(Argument which, int setting = 0) const {
    constexpr ParameterKind kKind = kind_of<T, Parameter>();
    const bool is_scalar = which == Argument::kAlpha || which == Argument::kBeta;
    const bool is_scale = which == Argument::kScaleA || which == Argument::kScaleB;
    const Complex<double> scalar = parts_of(which == Argument::kAlpha ? g.alpha : g.beta);
    if constexpr (kKind == ParameterKind::kStream) {
      return stream;
    } else if constexpr (kKind == ParameterKind::kHandle) {
      return kept.handle<Parameter>(stream);
    } else if constexpr (Tensor<Parameter>) {
      return tensor<Parameter>(which);
    } else if constexpr (requires { typename Parameter::ListedEntry; }) {
      return {list<typename Parameter::ListedEntry>(which)};
    } else if constexpr (kIsList<Parameter>) {
      return static_cast<Parameter>(list<ElementAt<Parameter>>(which));
    } else if constexpr (std::is_pointer_v<Parameter>) {
      using Entry = ElementAt<Parameter>;
      using Scalar = std::conditional_t<std::is_void_v<Entry>, SumOf<Out>, Entry>;
      if (is_scale) return static_cast<Parameter>(scales_as<Entry>(which));
      if (is_scalar) {
        const auto value = scalar_as<Scalar>(scalar);
        return static_cast<Parameter>(
            kept.address_of(&value, sizeof value, which == Argument::kBeta));
      }
      return reinterpret_cast<Parameter>(which == Argument::kBias ? bias<Entry>()
                                                                  : matrix<Entry>(which));
    } else if constexpr (kIs16Bit<Parameter> || kIsComplex<Parameter>) {
      return scalar_as<Parameter>(scalar);
    } else {
      if (is_scale && !scales(which).is_single())
        throw Declined("it takes one scale for each operand, so it needs --scales tensor");
      if (is_scale) return static_cast<Parameter>(scales(which).only);
      return is_scalar ? scalar_as<Parameter>(scalar) : fitted<Parameter>(size(which, setting));
    }
  }

 private:
  [[nodiscard]] std::int64_t size(Argument which, int setting) const {
    const auto [of_a, of_b, of_c] = strides_of(g);
    const std::array<std::int64_t, 11> sizes{g.m,
                                             g.n,
                                             g.k,
                                             g.lda,
                                             g.ldb,
                                             g.ldc,
                                             of_a,
                                             of_b,
                                             of_c,
                                             g.batch_count,
                                             g.bias.start != nullptr ? 1 : 0};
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
