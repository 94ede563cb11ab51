// Makes a variant of a plain __global__ function. `runner --kernel` adds the calls to it.
#pragma once

#include <gemmlab/gemm.hpp>

namespace gemmlab::plain {

enum class Signature : std::uint8_t { kUnknown, kSquare, kSizes, kBlas };

template <class Pointer>
using Pointee = std::remove_cv_t<std::remove_pointer_t<Pointer>>;

template <class T>
inline constexpr bool kIsElement =
    std::is_same_v<T, double> || std::is_same_v<T, float> || std::is_same_v<T, int>;

template <class A, class B, class C>
inline constexpr bool kAreMatrices =
    std::is_pointer_v<A> && std::is_pointer_v<B> && std::is_same_v<C, Pointee<A>*> &&
    std::is_same_v<Pointee<A>, Pointee<B>> && kIsElement<Pointee<A>>;

template <class... Parameters>
struct Match {
  static constexpr Signature kSignature = Signature::kUnknown;
};

template <class A, class B, class C, class N>
  requires(kAreMatrices<A, B, C> && std::is_integral_v<N>)
struct Match<A, B, C, N> {
  static constexpr Signature kSignature = Signature::kSquare;
  using Element = Pointee<A>;
};

template <class A, class B, class C, class M, class N, class K>
  requires(kAreMatrices<A, B, C> && std::is_integral_v<M> && std::is_integral_v<N> &&
           std::is_integral_v<K>)
struct Match<A, B, C, M, N, K> {
  static constexpr Signature kSignature = Signature::kSizes;
  using Element = Pointee<A>;
};

template <class M, class N, class K, class T, class A, class B, class C>
  requires(kAreMatrices<A, B, C> && std::is_same_v<T, Pointee<A>> && std::is_integral_v<M> &&
           std::is_integral_v<N> && std::is_integral_v<K>)
struct Match<M, N, K, T, A, B, T, C> {
  static constexpr Signature kSignature = Signature::kBlas;
  using Element = T;
};

template <Signature Kind, class T, class... Parameters>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, int shared_bytes,
            const Gemm<T>& g, hipStream_t stream) {
  const auto start = [&](Parameters... arguments) {
    hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, arguments...);
  };
  // A kernel without `const` may write to its inputs, and the verdict sees if it does.
  T* a = const_cast<T*>(g.a);
  T* b = const_cast<T*>(g.b);
  if constexpr (Kind == Signature::kSquare) {
    start(a, b, g.c, g.n);
  } else if constexpr (Kind == Signature::kSizes) {
    start(a, b, g.c, g.m, g.n, g.k);
  } else {
    start(g.m, g.n, g.k, g.alpha, a, b, g.beta, g.c);
  }
}

// `shared_arrays` is how many tile x tile arrays of dynamic shared memory it gets by default.
template <class... Parameters>
bool add(const char* name, void (*kernel)(Parameters...), int shared_arrays, bool shared_is_given) {
  using Found = Match<Parameters...>;
  if constexpr (Found::kSignature == Signature::kUnknown) {
    this_module().sources.push_back({"", name, "gemm", "", "unknown signature"});
  } else {
    using T = typename Found::Element;
    VariantInfo info{name, "A plain kernel"};
    info.limits.square = Found::kSignature == Signature::kSquare;
    info.limits.product_only = Found::kSignature != Signature::kBlas;
    info.limits.dense = true;
    const Variant<Gemm<T>> variant(info, [=](const Shape& shape, const Params& params) {
      const int tile = params["tile"];
      const dim3 block(params["block"], params["block"]);
      const dim3 grid = cover(shape, dim3(tile, tile));
      const auto by_default =
          std::min<double>(1.0 * shared_arrays * tile * tile * sizeof(T), INT32_MAX);
      const int shared_bytes = shared_is_given ? params["shared"] : static_cast<int>(by_default);
      if (shared_bytes > 0) allow_dynamic_shared(kernel, shared_bytes);
      return [=](const Gemm<T>& g, hipStream_t stream) {
        launch<Found::kSignature>(kernel, grid, block, shared_bytes, g, stream);
      };
    });
  }
  return true;
}

}  // namespace gemmlab::plain
