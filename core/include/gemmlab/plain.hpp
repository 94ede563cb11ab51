// Makes variants of a user's kernels, launchers and calls. `runner --kernel` adds the calls to it.
// They are given the operands as they lie in memory, in any layout.
#pragma once

#include <gemmlab/plain/values.hpp>
#include <tuple>

namespace gemmlab::plain {

template <class T, class Out>
using Run = std::function<void(const Values<T, Out>&)>;
template <class T, class Out>
using Prepare = std::function<Run<T, Out>(const Shape&, const Params&)>;

template <class T, class Out>
bool add_variant(const char* name, std::vector<ParameterKind> signature, bool is_kernel,
                 const Prepare<T, Out>& prepare) {
  VariantInfo info{name};
  info.signature = std::move(signature);
  const Variant<LayoutGemm<T, Out>> variant(info, [=](const LayoutShape& shape,
                                                      const Params& params) {
    Launch<LayoutGemm<T, Out>> launch;
    launch.run = [run = prepare(shape, params), kept = std::make_shared<Kept>()](
                     const LayoutGemm<T, Out>& g, hipStream_t stream) { run({g, stream, *kept}); };
    launch.synchronises = params[binding::kSynchronises] != 0;
    launch.on_default_stream = params[binding::kOnDefaultStream] != 0;
    launch.may_synchronise = !is_kernel;
    return launch;
  });
  return true;
}

template <class Parameter>
inline constexpr bool kPointsToElements =
    std::is_pointer_v<std::remove_cvref_t<Parameter>> && kIsElement<ElementAt<Parameter>>;

// The element type of the first parameter that points to elements: 16-bit ones if `Narrow`, and
// wider ones if not. Tensors and void pointers show no type, so `Otherwise` is the fallback.
template <bool Narrow, class Otherwise, class... Parameters>
struct ElementOf {
  using Type = Otherwise;
};
template <bool Narrow, class Otherwise, class First, class... Rest>
struct ElementOf<Narrow, Otherwise, First, Rest...> {
  using Type =
      std::conditional_t<kPointsToElements<First> && kIsNarrow<ElementAt<First>> == Narrow,
                         ElementAt<First>, typename ElementOf<Narrow, Otherwise, Rest...>::Type>;
};

template <class Otherwise, class Signature, class OtherwiseOfC = Otherwise>
struct Function;

// `names` are those of its parameters, in lower case.
template <class Otherwise, class OtherwiseOfC, class... Parameters>
struct Function<Otherwise, void(Parameters...), OtherwiseOfC> {
  static constexpr int kPointers = (0 + ... + kPointsToElements<Parameters>);
  static constexpr int kNarrowPointers =
      (0 + ... + (kPointsToElements<Parameters> && kIsNarrow<ElementAt<Parameters>>));
  // Beside void pointers or tensors, a pointer to a float is alpha or beta.
  static constexpr bool kTells = kPointers >= 3 || !kIsNarrow<Otherwise>;
  using T =
      std::conditional_t<kTells,
                         typename ElementOf<(kNarrowPointers >= 2), Otherwise, Parameters...>::Type,
                         Otherwise>;
  using Out =
      std::conditional_t<!kTells, OtherwiseOfC, std::conditional_t<kNarrowPointers == 2, float, T>>;
  using Arguments = std::tuple<std::remove_cvref_t<Parameters>...>;
  using Names = std::vector<const char*>;
  static constexpr bool kCanBeCalled = ((kind_of<T, Parameters>() != ParameterKind::kOther) && ...);

  static std::function<Arguments(const Values<T, Out>&)> bind(const Names& names,
                                                              const Params& params) {
    std::vector<std::pair<Argument, int>> bound;
    for (const char* name : names) {
      const auto argument = static_cast<Argument>(params[binding::argument(bound.size())]);
      bound.emplace_back(argument, argument == Argument::kSetting ? params[name] : 0);
    }
    return [bound](const Values<T, Out>& values) {
      auto next = bound.begin();
      const auto take = [&]<class Parameter>(std::type_identity<Parameter> /*type*/) {
        const auto [argument, setting] = *next++;
        return values.template as<Parameter>(argument, setting);
      };
      return Arguments{take(std::type_identity<std::remove_cvref_t<Parameters>>())...};
    };
  }

  static void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, int shared_bytes,
                     hipStream_t stream, Parameters... arguments) {
    hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, arguments...);
  }

  static bool add_kernel(const char* name, const Names& names, void (*kernel)(Parameters...)) {
    Prepare<T, Out> prepare;
    if constexpr (kCanBeCalled) {
      prepare = [=](const Shape& shape, const Params& params) -> Run<T, Out> {
        const int tile = params["tile"];
        const dim3 block(params["block"], params["block"]);
        const dim3 grid = cover(shape, dim3(tile, tile));
        const int arrays = params[binding::kSharedArrays];
        const int shared_bytes = arrays < 0
                                     ? params["shared"]
                                     : static_cast<int>(std::min<double>(
                                           1.0 * arrays * tile * tile * sizeof(T), INT32_MAX));
        if (shared_bytes > 0) allow_dynamic_shared(kernel, shared_bytes);
        return [=, arguments = bind(names, params)](const Values<T, Out>& values) {
          std::apply(
              [&](auto... each) {
                launch(kernel, grid, block, shared_bytes, values.stream, each...);
              },
              arguments(values));
        };
      };
    }
    return add_variant<T, Out>(name, {kind_of<T, Parameters>()...}, true, prepare);
  }

  // `call` passes its arguments on, so that the function's default arguments apply.
  template <class Call>
  static bool add_launcher(const char* name, const Names& names, Call call) {
    std::vector<ParameterKind> signature{kind_of<T, Parameters>()...};
    Prepare<T, Out> prepare;
    if constexpr (kCanBeCalled) {
      using Result = std::remove_cvref_t<decltype(std::apply(call, std::declval<Arguments&>()))>;
      if (Tensor<Result>) signature.push_back(ParameterKind::kReturnedTensor);
      prepare = [=](const Shape& /*shape*/, const Params& params) -> Run<T, Out> {
        const bool returns_c = Tensor<Result> && params[binding::argument(names.size())] ==
                                                     static_cast<int>(Argument::kC);
        return [=, bound = bind(names, params)](const Values<T, Out>& values) {
          Arguments arguments = bound(values);
          if constexpr (Tensor<Result>) {
            if (returns_c)
              return take_result<Result>(values, [&] { return std::apply(call, arguments); });
          }
          if constexpr (std::is_same_v<Result, hipError_t>) {
            check(std::apply(call, arguments), "the launcher");
          } else {
            static_cast<void>(std::apply(call, arguments));
          }
        };
      };
    }
    return add_variant<T, Out>(name, signature, false, prepare);
  }

  template <Tensor Result, class Call>
  static void take_result(const Values<T, Out>& values, Call call) {
    const auto c = values.template tensor<Result>(Argument::kC);
    Result::gemmlab_spare() = c;
    const Result result = call();
    if (result.sizes() != c.sizes() || result.dtype() != c.dtype())
      throw std::runtime_error("the tensor that it returns does not have the sizes and type of C");
    if (result.data_ptr() != c.data_ptr())
      check(hipMemcpyAsync(c.data_ptr(), result.data_ptr(), c.nbytes(), hipMemcpyDeviceToDevice,
                           values.stream));
  }
};

template <class T, class Out>
bool add_call(const char* name, void (*call)(const Values<T, Out>&)) {
  return add_variant<T, Out>(
      name, {}, false, [call](const Shape& /*shape*/, const Params& /*params*/) { return call; });
}

}  // namespace gemmlab::plain
