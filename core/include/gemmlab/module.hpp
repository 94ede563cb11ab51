// What a loadable module hands to the runner. Variant files use variant.hpp instead.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <gemmlab/arguments.hpp>
#include <gemmlab/product.hpp>
#include <initializer_list>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#define GEMMLAB_EXPORT __attribute__((visibility("default")))

namespace gemmlab {

// Changes whenever the layout of anything in this header, or of Backend, does.
inline constexpr int kModuleInterface = 10;

// Thrown by a factory that cannot run a case. The case is skipped with this reason.
struct Declined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Param {
  std::string name;
  int default_value = 0;
  // The values that were compiled in. Empty for a run-time parameter.
  std::vector<int> built = {};
  // It is part of a case only when it is set. So one can be added to a variant, and results that
  // were stored before still match their cases.
  bool is_optional = false;
};

// A variant's parameters, and with them the problem's own keys and `threads`.
class Params {
 public:
  Params() = default;
  explicit Params(std::map<std::string, int> values) : values_(std::move(values)) {}

  int operator[](const std::string& name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) {
      throw std::logic_error("the variant reads parameter '" + name + "' without declaring it");
    }
    return found->second;
  }

  [[nodiscard]] const std::map<std::string, int>& all() const { return values_; }

 private:
  std::map<std::string, int> values_;
};

// Cases outside these limits are skipped before the factory is called.
struct Limits {
  int m_multiple = 1, n_multiple = 1, k_multiple = 1;
  int pitch_multiple = 1;
  bool square = false;        // m = n = k
  bool dense = false;         // no padding between rows
  bool product_only = false;  // alpha = 1 and beta = 0
  bool adds_only = false;     // alpha = 1 and beta = 1, which is then the default
  // Architectures such as gfx942, sm_90 or sm_80+. Empty for a portable kernel.
  std::vector<std::string> archs = {};
  bool no_alpha = false;      // alpha = 1
  bool no_beta = false;       // beta = 0
  bool real_scalars = false;  // even beside complex matrices
};

// What a kernel can do besides one plain product. A variant's type of operands says so.
struct Extras {
  bool batches = false;
  bool batch_strides = false;  // the matrices of a batch may lie at any distance
  bool bias = false, activation = false;
  bool scales = false;
  bool needs_scales = false;  // a user's function that would read them anyway
  bool conjugates = false;
};

struct VariantInfo {
  std::string name;
  std::string summary = {};
  std::vector<Param> params = {};
  Limits limits = {};
  // The launch is host code that runs natively, so its time on the cpu backend is real.
  bool host = false;
  // For profilers: a regex that finds its device functions, if their names lack the variant's.
  std::string kernel_regex = {};
  // The one m, n and k that its code is for, if any. It is compiled on demand for each other shape.
  std::array<int, 3> built_for = {};
  // For a LayoutGemm, the layouts that its launch accepts. Empty means all eight. The variant
  // serves their transposes too.
  std::vector<GemmLayout> layouts = {};
  // The kind of each parameter, for a user's function that plain.hpp registers.
  std::vector<ParameterKind> signature = {};
  // Its code has one activation, which the user names. So it gets no pass for an expression.
  bool has_own_activation = false;
  Extras extras = {};  // the registration fills this in
};

// Extra values that a launch or a variant adds to the record.
using Fields = std::vector<std::pair<std::string, std::variant<std::int64_t, double, std::string>>>;

// The cycle counts of one launch on several cores.
struct Cycles {
  std::int64_t core = 0;   // inside the kernel, on the slowest core
  std::int64_t total = 0;  // with the barriers before and after it
  std::string counter = {};
  bool modelled = false;
  double fpu_use = 0;  // known only to a model
};

class ForeignCall;

// The operands of a gemm come as the Product that the factory was given, now with its data.
struct ErasedLaunch {
  std::function<void(const void* operands, void* stream)> run;
  std::function<Fields()> report;
  bool synchronises = false;
  std::function<Cycles()> cycles = {};
  bool on_default_stream = false, may_synchronise = false;
  std::shared_ptr<ForeignCall> foreign = {};  // only for a function in another language
};

struct VariantEntry {
  VariantInfo info;
  std::string problem, dtype, source;
  std::function<ErasedLaunch(const Product&, const Params&)> factory;
  std::string dtype_of_c = dtype;
};

// A variant file as the build saw it. `absence` says why it was left out of this module.
struct SourceFile {
  std::string path, name, problem, hash, absence;
  std::vector<Param> params = {};  // their names only, as far as the text shows them
  bool is_baseline = false;
  bool is_meant_for_here = true;  // its `backends=` names this one
};

class Backend;

struct Module {
  // This must stay first, because it is read before the rest of the layout is known to match.
  int interface_version = kModuleInterface;
  std::string backend_name, toolchain;
  std::vector<VariantEntry> variants;
  std::vector<SourceFile> sources;
  std::vector<std::pair<std::string, std::function<std::string()>>> library_versions;
  const CompiledExpression* expression = nullptr;
  Backend* backend = nullptr;  // null in a module that only adds variants
};

// Hidden, so that two modules in one process never share it. It is never destroyed, since that
// code would add to the compile time of every user's file.
__attribute__((visibility("hidden"))) inline Module& this_module() {
  static auto* const instance = new Module;
  return *instance;
}

}  // namespace gemmlab

#if defined(GEMMLAB_BACKEND) && !defined(__HIP_DEVICE_COMPILE__)
extern "C" GEMMLAB_EXPORT __attribute__((used)) inline const gemmlab::Module* gemmlab_module() {
  gemmlab::this_module().backend_name = GEMMLAB_BACKEND;
  return &gemmlab::this_module();
}
#endif
