// Makes variants of a user's kernels, launchers and calls. `runner --kernel` adds the calls to it.
// They are given the operands as they lie in memory, in any layout.
#pragma once

#include <gemmlab/plain/values.hpp>
#include <tuple>

namespace gemmlab::plain {

// What one parameter gets.
struct Bound {
  Argument argument;
  int setting;
};

using AnyFunction = void();

// What is settled before the first launch of a case.
struct Plan {
  AnyFunction* target;
  bool returns_c;
  bool has_batch_axis = false;
  dim3 grid = {}, block = {};
  int shared_bytes = 0;
};

struct Invocation {
  const Product& product;
  hipStream_t stream;
  Kept& kept;
  const Bound* bound;
  const Plan& plan;

  template <class T, class Out>
  [[nodiscard]] Values<T, Out> values() const {
    return {AnyGemm<T, Out>::of(product), stream, kept, plan.has_batch_axis};
  }
};

// Those of a function's parameters, in lower case.
using Names = std::initializer_list<const char*>;

struct Description {
  const char* name;
  detail::OperandKind operands;
  std::initializer_list<ParameterKind> kinds = {};
  Names names = {};
  void (*run)(const Invocation&) = nullptr;  // null if it cannot be called
  AnyFunction* target = nullptr;
  bool is_kernel = false, returns_tensor = false;
};

// plain/add.cpp defines it.
GEMMLAB_EXPORT bool add(Module& owner, const Description& described);

template <class Parameter>
inline constexpr bool kPointsToElements =
    std::is_pointer_v<std::remove_cvref_t<Parameter>> && kIsElement<ElementAt<Parameter>>;

// The element type of the first parameter that points to elements: 16-bit ones if `Has16Bits`, and
// wider ones if not. Tensors and void pointers show no type, so `Otherwise` is the fallback.
template <bool Has16Bits, class Otherwise, class... Parameters>
struct ElementOf {
  using Type = Otherwise;
};
template <bool Has16Bits, class Otherwise, class First, class... Rest>
struct ElementOf<Has16Bits, Otherwise, First, Rest...> {
  using Type =
      std::conditional_t<kPointsToElements<First> && kIs16Bit<ElementAt<First>> == Has16Bits,
                         ElementAt<First>, typename ElementOf<Has16Bits, Otherwise, Rest...>::Type>;
};

constexpr int count_but_for(std::size_t left_out, std::initializer_list<bool> marks) {
  int count = 0;
  for (std::size_t at = 0; at < marks.size(); ++at)
    count += marks.begin()[at] && at != left_out ? 1 : 0;
  return count;
}

// `BiasAt` is the place of the bias among the parameters. Its type says nothing of the matrices'.
template <class Otherwise, class Signature, class OtherwiseOfC = Otherwise,
          std::size_t BiasAt = SIZE_MAX>
struct Function;

template <class Otherwise, class OtherwiseOfC, std::size_t BiasAt, class... Parameters>
struct Function<Otherwise, void(Parameters...), OtherwiseOfC, BiasAt> {
  static constexpr int kPointers = count_but_for(BiasAt, {kPointsToElements<Parameters>...});
  static constexpr int k16BitPointers = count_but_for(
      BiasAt, {(kPointsToElements<Parameters> && kIs16Bit<ElementAt<Parameters>>)...});
  // Beside void pointers or tensors, a pointer to a float is alpha or beta.
  // With 8-bit operands, the scales are floats too.
  static constexpr bool kTells = !kIs8Bit<Otherwise> && (kPointers >= 3 || !kIs16Bit<Otherwise>);
  using T = std::conditional_t<
      kTells, typename ElementOf<(k16BitPointers >= 2), Otherwise, Parameters...>::Type, Otherwise>;
  using Out =
      std::conditional_t<!kTells, OtherwiseOfC, std::conditional_t<k16BitPointers == 2, float, T>>;
  using Arguments = std::tuple<std::remove_cvref_t<Parameters>...>;

  static constexpr bool kCanBeCalled = ((kind_of<T, Parameters>() != ParameterKind::kOther) && ...);
  static constexpr detail::OperandKind kOperands = detail::kind_of_operands<AnyGemm<T, Out>>();

  static Arguments arguments_for(const Invocation& invocation) {
    const Values<T, Out> values = invocation.values<T, Out>();
    const Bound* next = invocation.bound;
    const auto take = [&]<class Parameter>(std::type_identity<Parameter> /*type*/) {
      const auto [argument, setting] = *next++;
      return values.template as<Parameter>(argument, setting);
    };
    return Arguments{take(std::type_identity<std::remove_cvref_t<Parameters>>())...};
  }

  static void launch(const Invocation& invocation, Parameters... arguments) {
    const Plan& plan = invocation.plan;
    const auto kernel = reinterpret_cast<void (*)(Parameters...)>(plan.target);
    hipLaunchKernelGGL(kernel, plan.grid, plan.block, plan.shared_bytes, invocation.stream,
                       arguments...);
  }

  static bool add_kernel(const char* name, Names names, void (*kernel)(Parameters...)) {
    void (*run)(const Invocation&) = nullptr;
    if constexpr (kCanBeCalled) {
      run = [](const Invocation& invocation) {
        std::apply([&](auto... each) { launch(invocation, each...); }, arguments_for(invocation));
      };
    }
    return add(this_module(), {name,
                               kOperands,
                               {kind_of<T, Parameters>()...},
                               names,
                               run,
                               reinterpret_cast<AnyFunction*>(kernel),
                               true});
  }

  // `Call` passes its arguments on, so that the function's default arguments apply.
  template <class Call>
  static bool add_launcher(const char* name, Names names, Call /*call*/) {
    void (*run)(const Invocation&) = nullptr;
    bool returns_tensor = false;
    if constexpr (kCanBeCalled) {
      using Result = std::remove_cvref_t<decltype(std::apply(Call(), std::declval<Arguments&>()))>;
      returns_tensor = Tensor<Result>;
      run = [](const Invocation& invocation) {
        Arguments arguments = arguments_for(invocation);
        const auto call = [&] { return std::apply(Call(), arguments); };
        if constexpr (Tensor<Result>) {
          if (invocation.plan.returns_c)
            return take_result<Result>(invocation.values<T, Out>(), call);
        }
        if constexpr (std::is_same_v<Result, hipError_t>) {
          check(call(), "the launcher");
        } else {
          static_cast<void>(call());
        }
      };
    }
    return add(this_module(), {name,
                               kOperands,
                               {kind_of<T, Parameters>()...},
                               names,
                               run,
                               nullptr,
                               false,
                               returns_tensor});
  }

  template <Tensor Result, class Call>
  static void take_result(const Values<T, Out>& values, Call call) {
    const auto c = values.template tensor<Result>(Argument::kC);
    Result::gemmlab_spare() = c;
    const Result result = call();
    if (result.sizes() != c.sizes() || result.dtype() != c.dtype())
      throw std::runtime_error("the tensor that it returns does not have the sizes and type of C");
    if (result.is_contiguous() != c.is_contiguous())
      throw Declined("the tensor that it returns is not in the order of C; try another --layout");
    if (result.data_ptr() != c.data_ptr())
      check(hipMemcpyAsync(c.data_ptr(), result.data_ptr(), c.nbytes(), hipMemcpyDeviceToDevice,
                           values.stream));
  }
};

template <class T, class Out>
bool add_call(const char* name, void (*call)(const Values<T, Out>&)) {
  using Call = decltype(call);
  return add(this_module(),
             {.name = name,
              .operands = detail::kind_of_operands<AnyGemm<T, Out>>(),
              .run =
                  [](const Invocation& invocation) {
                    reinterpret_cast<Call>(invocation.plan.target)(invocation.values<T, Out>());
                  },
              .target = reinterpret_cast<AnyFunction*>(call)});
}

}  // namespace gemmlab::plain
