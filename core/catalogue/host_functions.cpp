// A user's plain C or C++ functions, which run natively on the CPU.
#include <spdlog/spdlog.h>

#include <algorithm>

#include "catalogue/sources.hpp"
#include "compile/rewrite.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

constexpr const char* kHostSignature =
    "A host kernel computes C += A B, and has this type:\n"
    "    void f(uint32_t N, uint32_t M, uint32_t K, double *A, uint32_t ldA, double *B, uint32_t "
    "ldB, double *C, uint32_t ldC)";

// Valid as C and as C++. backends/cpu/functions.cpp is the other side.
constexpr const char* kHostPreamble = R"(
#ifdef __cplusplus
extern "C" {
#else
#define _GNU_SOURCE
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#endif
#include <stdint.h>
#define GEMMLAB_PARAMETERS_ \
  unsigned N_, unsigned M_, unsigned K_, double* A_, unsigned ldA_, double* B_, unsigned ldB_, \
  double* C_, unsigned ldC_
void* gemmlab_function_module(void** slot);
void gemmlab_add_function(void** slot, const char* name, void (*function)(GEMMLAB_PARAMETERS_));
static void* gemmlab_slot;
__attribute__((visibility("default"))) void* gemmlab_module(void) {
  return gemmlab_function_module(&gemmlab_slot);
}
#ifdef __cplusplus
}
#endif
)";

// The text tells only which parameters are pointers. The compiler checks the rest.
bool has_host_signature(const Function& function) {
  const Strings parameters = split(function.parameters, ',');
  if (parameters.size() != 9) return false;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::set<std::string> words = identifiers_in(parameters[i]);
    const bool is_pointer = parameters[i].find_first_of("*[") != kNone;
    const bool is_matrix = i == 3 || i == 5 || i == 7;
    if (is_pointer != is_matrix || words.contains("float") ||
        (!is_matrix && words.contains("double")))
      return false;
  }
  return true;
}

// It goes right after the function's closing brace, and so shares its namespace and its #if.
std::string registration_of(const Function& function, bool is_c) {
  // In C, an `inline` function has no body to call until it is also declared without that word.
  return (is_c ? fmt::format(" extern __typeof__({0}) {0};", function.name) : "") +
         fmt::format(
             " static void gemmlab_call_{0}(GEMMLAB_PARAMETERS_) {{ {1}(N_, M_, K_, A_, ldA_, B_, "
             "ldB_, C_, ldC_); }} __attribute__((constructor)) static void gemmlab_add_{0}(void) "
             "{{ gemmlab_add_function(&gemmlab_slot, {2}, gemmlab_call_{0}); }}",
             function.begin, function.name, string_literal(function.name));
}

std::vector<Function> chosen_functions(const KernelFile& file) {
  std::vector<Function> chosen;
  Strings names;
  std::string refusal;
  for (const Function& function : scan_functions(file.source)) {
    names.push_back(function.name);
    if (!file.only.empty() && function.name != file.only.substr(0, file.only.find('<'))) continue;
    if (has_host_signature(function) && !function.is_template) {
      chosen.push_back(function);
    } else if (has_host_signature(function)) {
      refusal = fmt::format("{}:{}: {} is a template; call an instance of it from a plain function",
                            file.typed, function.line, function.name);
    } else if (!file.only.empty()) {
      refusal = fmt::format("{}:{}: {}({}) has another signature", file.typed, function.line,
                            function.name, function.parameters);
    }
  }
  if (!chosen.empty() && !refusal.empty()) spdlog::warn("left out: {}", refusal);
  if (!chosen.empty()) return chosen;
  if (!refusal.empty()) throw InputError("{}. {}", refusal, kHostSignature);
  if (!file.only.empty() && !names.empty())
    throw InputError("{} has no function {}{}", file.typed, shown(file.only),
                     suggestion(file.only, names));
  throw InputError("{} defines no __global__ function and no host kernel. {}", file.typed,
                   kHostSignature);
}

}  // namespace

std::vector<Kernel> load_host_functions(const KernelFile& file, const Loading& loading) {
  Compiler& compiler = loading.compiler;
  const bool is_c = file.path.extension() == ".c";
  const std::vector<Function> functions = chosen_functions(file);
  std::string source = file.source;
  for (const Function& function : functions)
    source.insert(function.end + source.size() - file.source.size(),
                  registration_of(function, is_c));
  const auto build = [=, &compiler](const ParamValues& values, const std::string& /*device_arch*/) {
    return compiler.build({parameter_macros(values) + kHostPreamble, source, file.path, "", is_c});
  };

  const ParamValues first_values =
      macros_read(identifiers_in(code_only(file.source)), loading.params);
  const BuiltModule built = build(first_values, "");
  if (built.path.empty())
    throw InputError("{} does not compile:\n{}", file.typed, trimmed(built.log));
  std::vector<Kernel> kernels = loading.kernels_in(built);
  for (Kernel& kernel : kernels) {
    for (const auto& [name, value] : first_values) kernel.params.push_back({name, value});
    kernel.build = build;
  }
  if (kernels.empty()) throw InputError("{}: the preprocessor leaves no host kernel", file.typed);
  return kernels;
}

}  // namespace gemmlab
