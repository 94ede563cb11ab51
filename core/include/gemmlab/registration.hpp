// Registers a variant, for any kind of stream. Variant files use variant.hpp or opencl.hpp.
#pragma once

#include <cstring>
#include <gemmlab/compiled.hpp>
#include <gemmlab/module.hpp>
#include <gemmlab/operands.hpp>
#include <type_traits>
#include <utility>

// The build names each file, so that records can carry the hash of its code.
#ifndef GEMMLAB_SOURCE_FILE_
#define GEMMLAB_SOURCE_FILE_ ""
#endif

namespace gemmlab {

// What a factory returns. A bare callable does as well when `run` is all that it needs.
template <class Operands, class Stream>
struct BasicLaunch {
  std::function<void(const Operands&, Stream)> run;
  // Called after the last launch, untimed. The fields appear under `reported` in the record.
  std::function<Fields()> report = {};
  // `run` waits for the device, so it is timed by the host's clock.
  bool synchronises = false;
  // Returns the cycle counts of the latest launch, for host code and for models.
  std::function<Cycles()> cycles = {};
  // `run` works on the default stream, so it is timed there.
  bool on_default_stream = false;
  // It is not known whether `run` waits for the device, so one more launch finds that out.
  bool may_synchronise = false;
};

namespace detail {

// The parameters of the factory that was called last. launch_of takes the case's settings from
// them.
__attribute__((visibility("hidden"))) inline Params& latest_params() {
  // A library's caller may come here after the thread's objects have been destroyed.
  thread_local Params* params = nullptr;
  struct Owner {
    ~Owner() { delete std::exchange(params, nullptr); }
  };
  thread_local const Owner owner;
  if (params == nullptr) params = new Params;
  return *params;
}

// How a type of operands comes from what the core passes, which is `Passed`.
template <class Operands>
struct Passing {
  using Passed = Operands;
  using FactoryShape = Shape;
  static Operands unpack(const Passed& passed, GemmLayout /*layout*/, bool /*transposes*/) {
    return passed;
  }
};

template <class T, class Out>
struct Passing<LayoutGemm<T, Out>> {
  using Passed = Gemm<T, Out>;
  using FactoryShape = LayoutShape;
  static LayoutGemm<T, Out> unpack(const Passed& passed, GemmLayout layout, bool transposes) {
    const auto g = LayoutGemm<T, Out>::of(passed, layout);
    return transposes ? g.transposed() : g;
  }
};

template <class T, class Out>
struct Passing<Gemm<T, Out>> {
  using Passed = Gemm<T, Out>;
  using FactoryShape = Shape;
  static Passed unpack(const Passed& passed, GemmLayout layout, bool transposes) {
    return Passing<LayoutGemm<T, Out>>::unpack(passed, layout, transposes).without_layout();
  }
};

template <class Operands>
constexpr const char* dtype_of_c() {
  if constexpr (requires { Operands::kDtypeOfC; }) {
    return Operands::kDtypeOfC;
  } else {
    return Operands::kDtype;
  }
}

template <class Operands>
inline constexpr bool kHasLayout = !std::is_same_v<typename Passing<Operands>::Passed, Operands>;

}  // namespace detail

template <class Operands, class Stream>
class BasicVariant {
 public:
  template <class Factory>
  BasicVariant(VariantInfo info, Factory factory, const char* source = GEMMLAB_SOURCE_FILE_,
               Module& owner = this_module()) {
    const bool misdeclared = !detail::kHasLayout<Operands> && !info.layouts.empty();
    if (info.layouts.empty()) {
      constexpr auto kAll = GemmLayout::all();  // of which rrr is the first
      info.layouts.assign(kAll.begin(),
                          detail::kHasLayout<Operands> ? kAll.end() : kAll.begin() + 1);
    }
    const auto make = [=, factory = std::move(factory), layouts = info.layouts](
                          const LayoutShape& shape, const Params& params) {
      if (misdeclared)
        throw std::logic_error("it declares layouts, so its operands must be a LayoutGemm");
      if (!shape.layout.is_served_by(layouts)) throw Declined(shape.layout.refusal_by(layouts));
      detail::latest_params() = params;
      const bool transposes = !shape.layout.is_among(layouts);
      const LayoutShape seen = transposes ? shape.transposed() : shape;
      const typename Passing::FactoryShape& given = seen;
      return erase(factory(given, params), shape.layout, transposes);
    };
    owner.variants.push_back({std::move(info), Operands::kProblem, Operands::kDtype, source, make,
                              detail::dtype_of_c<Operands>()});
  }

 private:
  using Passing = detail::Passing<Operands>;

  template <class Made>
  static ErasedLaunch erase(Made made, GemmLayout layout, bool transposes) {
    BasicLaunch<Operands, Stream> launch;
    if constexpr (std::is_same_v<Made, BasicLaunch<Operands, Stream>>) {
      launch = std::move(made);
    } else {
      launch.run = std::move(made);
    }
    return {[=, run = std::move(launch.run)](const void* operands, void* stream) {
              // A copy, since the core's Gemm<int> may be read as Gemm<unsigned>.
              typename Passing::Passed passed;
              std::memcpy(&passed, operands, sizeof passed);
              run(Passing::unpack(passed, layout, transposes), static_cast<Stream>(stream));
            },
            std::move(launch.report),
            launch.synchronises,
            std::move(launch.cycles),
            launch.on_default_stream,
            launch.may_synchronise};
  }
};

// Calls use(T(), Out()) for FP16 and BF16, each with a C of its own type and of floats.
// It returns a value so that it can initialise a static object.
template <class Use>
bool for_each_16_bit_form(Use use) {
  use(Half(), Half());
  use(Half(), float());
  use(BFloat16(), BFloat16());
  use(BFloat16(), float());
  return true;
}

// Names a library that a variant calls, for `runner doctor` and each record's provenance.
struct Library {
  Library(std::string name, std::function<std::string()> version) {
    this_module().library_versions.emplace_back(std::move(name), std::move(version));
  }
};

}  // namespace gemmlab
