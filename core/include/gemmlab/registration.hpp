// Registers a variant, for any kind of stream. Variant files use variant.hpp or opencl.hpp.
#pragma once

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

template <class Operands>
concept IsGemm = requires(const Operands& g) { g.described(); };

template <class Operands>
concept HasLayout = Operands::kHasLayout;

// The same launch, but for its `run`.
template <class To, class From, class Run>
To with_run(const From& launch, Run run) {
  return {std::move(run),           launch.report,         launch.synchronises, launch.cycles,
          launch.on_default_stream, launch.may_synchronise};
}

// For a product with a bias or an activation, the record says where they were applied.
inline constexpr const char *kInSameKernel = "fused", *kSecondKernel = "second kernel";

template <class Launch>
void report_epilogue(Launch& launch, const char* where) {
  launch.report = [where, report = launch.report] {
    Fields fields = report ? report() : Fields();
    const auto says_so = [](const auto& field) { return field.first == "epilogue"; };
    if (std::ranges::none_of(fields, says_so)) fields.emplace_back("epilogue", where);
    return fields;
  };
}

// No kernel that is built already can know a user's expression.
template <class = void>
ErasedLaunch followed_by_expression(ErasedLaunch launch, bool on_host) {
  launch.run = [on_host, run = std::move(launch.run)](const void* given, void* stream) {
    const Product& product = *static_cast<const Product*>(given);
    const Product unfused = product.unfused();
    run(&unfused, stream);
    product.expression->apply(product, stream, on_host);
  };
  report_epilogue(launch, kSecondKernel);
  return launch;
}

// What a type of operands says of the kernel that takes it.
struct OperandKind {
  const char *problem, *dtype, *dtype_of_c;
  bool has_layout;
  // For a gemm, whether it can say all that this product does.
  bool (*holds)(const Product&) = nullptr;
  Extras extras = {};
};

template <class Operands>
constexpr OperandKind kind_of_operands() {
  OperandKind kind{Operands::kProblem, Operands::kDtype, Operands::kDtype, HasLayout<Operands>};
  if constexpr (IsGemm<Operands>) {
    kind.dtype_of_c = Operands::kDtypeOfC;
    kind.extras = {IsBatched<Operands>,   IsBatched<Operands>, IsFused<Operands>,
                   IsFused<Operands>,     IsScaled<Operands>,  false,
                   IsConjugated<Operands>};
    // Anything else, such as a field that is newer than the kernel, is lost on the way there and
    // back.
    kind.holds = [](const Product& product) {
      return Operands::of(product).described() == product;
    };
  }
  return kind;
}

// This and its helper are templates only so that a file which never calls them compiles sooner.
template <class = void>
void add_variant(Module& owner, VariantInfo info, const OperandKind& kind, const char* source,
                 decltype(VariantEntry::factory) factory) {
  const bool misdeclared = !kind.has_layout && !info.layouts.empty();
  if (info.layouts.empty()) {
    constexpr auto kAll = GemmLayout::all();  // of which rrr is the first
    info.layouts.assign(kAll.begin(), kind.has_layout ? kAll.end() : kAll.begin() + 1);
  }
  info.extras = kind.extras;
  const auto make = [=, factory = std::move(factory), layouts = info.layouts, on_host = info.host,
                     has_own_activation = info.has_own_activation](const Product& product,
                                                                   const Params& params) {
    if (misdeclared)
      throw std::logic_error("it declares layouts, so its operands must be a LayoutGemm");
    const GemmLayout layout = product.layout();
    if (!layout.is_served_by(layouts)) throw Declined(layout.refusal_by(layouts));
    const bool transposes = !layout.is_among(layouts);
    const Product seen = (transposes ? product.transposed() : product).without_data();
    if (kind.holds != nullptr && !kind.holds(seen))
      throw Declined("its operands cannot hold this product's types or strides");
    latest_params() = params;
    ErasedLaunch launch = seen.activation == Activation::kExpression && !has_own_activation
                              ? followed_by_expression(factory(seen.unfused(), params), on_host)
                              : factory(seen, params);
    if (seen.is_fused() && !has_own_activation) report_epilogue(launch, kInSameKernel);
    if (!transposes) return launch;
    launch.run = [run = std::move(launch.run)](const void* given, void* stream) {
      const Product transposed = static_cast<const Product*>(given)->transposed();
      run(&transposed, stream);
    };
    return launch;
  };
  owner.variants.push_back(
      {std::move(info), kind.problem, kind.dtype, source, make, kind.dtype_of_c});
}

}  // namespace detail

// `Operands` says what the kernel supports, and any other product is declined. A factory may take
// the Product, without its data, in place of the shape. Its launch may take the Product too.
template <class Operands, class Stream>
class BasicVariant {
 public:
  template <class Factory>
  BasicVariant(VariantInfo info, Factory factory, const char* source = GEMMLAB_SOURCE_FILE_,
               Module& owner = this_module()) {
    const auto make = [factory = std::move(factory)](const Product& planned, const Params& params) {
      if constexpr (std::is_invocable_v<const Factory&, const LayoutShape&, const Params&>) {
        return erase(factory(planned.shape(), params));
      } else {
        return erase(factory(planned, params));
      }
    };
    detail::add_variant(owner, std::move(info), detail::kind_of_operands<Operands>(), source, make);
  }

 private:
  template <class Run>
  static ErasedLaunch erase(const Run& run) {
    return erase(BasicLaunch<Operands, Stream>{run});
  }

  template <class Taken>
  static ErasedLaunch erase(const BasicLaunch<Taken, Stream>& launch) {
    return detail::with_run<ErasedLaunch>(
        launch, [run = launch.run](const void* operands, void* stream) {
          if constexpr (detail::IsGemm<Taken>) {
            run(Taken::of(*static_cast<const Product*>(operands)), static_cast<Stream>(stream));
          } else {
            run(*static_cast<const Taken*>(operands), static_cast<Stream>(stream));
          }
        });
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

// The same for each of these 8-bit types, or for all if none is named, with each type of C that it
// can have.
template <class... Types, class Use>
bool for_each_8_bit_form(Use use) {
  if constexpr (sizeof...(Types) == 0) {
    return for_each_8_bit_form<E4m3, E5m2, E4m3Fnuz, E5m2Fnuz, signed char>(use);
  } else {
    const auto with_each_c = [&]<class T>(T element) {
      use(element, BFloat16());
      use(element, Half());
      use(element, float());
      if constexpr (std::is_integral_v<T>) use(element, unsigned());
    };
    (with_each_c(Types()), ...);
    return true;
  }
}

// Names a library that a variant calls, for `runner doctor` and each record's provenance.
struct Library {
  Library(std::string name, std::function<std::string()> version) {
    this_module().library_versions.emplace_back(std::move(name), std::move(version));
  }
};

}  // namespace gemmlab
