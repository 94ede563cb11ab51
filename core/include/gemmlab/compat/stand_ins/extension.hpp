// In place of pybind11, for the extensions of a Python kernel on the cpu backend. The other side is
// python/gemmlab_bridge/extension_calls.py.
#pragma once

#include <gemmlab/compat/stand_ins/torch.hpp>
#include <map>
#include <span>

namespace gemmlab::extension {

inline constexpr std::size_t kMostAxes = 8, kMostResults = 8;

struct Value {
  enum Kind : int { kNone, kNumber, kTensor };  // NOLINT(performance-enum-size): as Python has it

  Kind kind;
  int axes;
  double number;
  const char* type;
  void* data;
  std::int64_t sizes[kMostAxes], strides[kMostAxes];
};

struct Results {
  std::vector<at::Tensor> tensors;
  bool is_single = false;
};

using Function = std::function<Results(std::span<const Value>)>;

// By the number of their extension, and their name.
inline std::map<std::pair<int, std::string>, Function>& functions() {
  static std::map<std::pair<int, std::string>, Function> all;
  return all;
}

template <class Parameter>
Parameter argument_from(const Value& value) {
  if constexpr (std::is_arithmetic_v<Parameter>) {
    return static_cast<Parameter>(value.number);
  } else if constexpr (std::is_same_v<Parameter, at::Tensor>) {
    if (value.kind != Value::kTensor) throw std::runtime_error("an argument is not a tensor");
    return {
        {value.data, [](void*) {}},
        {value.sizes, value.sizes + value.axes},
        {value.strides, value.strides + value.axes},
        static_cast<at::ScalarType>(ElementType::named(value.type).value_or(ElementType()).row())};
  } else if constexpr (requires(Parameter optional) { optional.has_value(); }) {
    if (value.kind == Value::kNone) return {};
    return argument_from<typename Parameter::value_type>(value);
  } else {
    throw Declined("with no GPU, an extension can take only tensors and numbers");
  }
}

inline Results results_of(const at::Tensor& tensor) { return {{tensor}, true}; }
inline Results results_of(const std::vector<at::Tensor>& tensors) { return {tensors}; }
template <class... Tensors>
Results results_of(const std::tuple<Tensors...>& tensors) {
  return std::apply([](const auto&... each) { return Results{{each...}}; }, tensors);
}
template <class Other>
Results results_of(const Other& /*other*/) {
  throw Declined("with no GPU, an extension can return only tensors");
}

template <class Result, class... Parameters>
Results call(const std::function<Result(Parameters...)>& function, std::span<const Value> values) {
  if (values.size() < sizeof...(Parameters))
    throw Declined("with no GPU, a function of an extension must get all of its arguments");
  if (values.size() > sizeof...(Parameters)) throw std::runtime_error("it gets too many arguments");
  // In braces, so that they are taken in order.
  std::size_t next = 0;
  std::tuple<std::decay_t<Parameters>...> arguments{
      argument_from<std::decay_t<Parameters>>(values[next++])...};
  if constexpr (std::is_void_v<Result>) {
    std::apply(function, arguments);
    return {};
  } else {
    return results_of(std::apply(function, arguments));
  }
}

// What PYBIND11_MODULE gives to its body.
struct Bindings {
  template <class Callable, class... Remarks>
  Bindings& def(const char* name, Callable callable, const Remarks&... /*remarks*/) {
    functions()[{extension, name}] = [function =
                                          std::function(callable)](std::span<const Value> values) {
      return call(function, values);
    };
    return *this;
  }
  std::string& doc() { return its_doc; }

  int extension;
  std::string its_doc = {};
};

inline Value value_of(const at::Tensor& tensor) {
  static const std::vector<std::string> names = ElementType::names();
  Value value{Value::kTensor,
              static_cast<int>(tensor.dim()),
              0,
              names.at(static_cast<int>(tensor.dtype())).c_str(),
              tensor.data_ptr(),
              {},
              {}};
  if (tensor.sizes().size() > kMostAxes) throw Declined("its result has too many axes");
  std::ranges::copy(tensor.sizes(), value.sizes);
  std::ranges::copy(tensor.strides(), value.strides);
  return value;
}

}  // namespace gemmlab::extension

namespace pybind11 {

struct arg {  // NOLINT(*-identifier-naming)
  explicit arg(const char* /*name*/) {}
  template <class Default>
  arg& operator=(const Default& /*value*/) {
    return *this;
  }
};

}  // namespace pybind11
namespace py = pybind11;

// Each extension's namespace has its own `gemmlab_extension`.
#define PYBIND11_MODULE(name, bindings)                                 \
  static void gemmlab_bind(::gemmlab::extension::Bindings&);            \
  [[maybe_unused]] static const bool gemmlab_is_bound = [] {            \
    ::gemmlab::extension::Bindings gemmlab_bindings{gemmlab_extension}; \
    gemmlab_bind(gemmlab_bindings);                                     \
    return true;                                                        \
  }();                                                                  \
  void gemmlab_bind([[maybe_unused]] ::gemmlab::extension::Bindings& bindings)

// Returns 0 if it is done, 1 if it declines, and 2 for an error. The results last until the next
// call. The first one's number is 1 if the function returned a single tensor.
extern "C" GEMMLAB_EXPORT __attribute__((used)) inline int gemmlab_call_extension(
    int extension, const char* name, const gemmlab::extension::Value* arguments, int count,
    gemmlab::extension::Value* results, const char** message) {
  using namespace gemmlab::extension;
  static Results& kept = *new Results;  // never destroyed, as the runtime may be gone by then
  static std::string error;
  try {
    at::Tensor::gemmlab_may_copy = true;
    kept = {};
    const auto found = functions().find({extension, name});
    if (found == functions().end())
      throw std::runtime_error("the extension has no function " + std::string(name));
    kept = found->second({arguments, static_cast<std::size_t>(count)});
    gemmlab::check(hipGetLastError(), "the launch");
    // PyTorch would go on in this stream, and would not wait for any other.
    gemmlab::check(hipStreamSynchronize(nullptr));
    if (kept.tensors.size() > kMostResults) throw gemmlab::Declined("it returns too many tensors");
    std::ranges::transform(kept.tensors, results, value_of);
    results->number = kept.is_single ? 1 : 0;
    return 0;
  } catch (const std::exception& failure) {
    *message = (error = failure.what()).c_str();
    return dynamic_cast<const gemmlab::Declined*>(&failure) != nullptr ? 1 : 2;
  }
}
