// A user's plain C or C++ functions, which run natively on the CPU.
#include <spdlog/spdlog.h>

#include <algorithm>

#include "catalogue/sources.hpp"

#include "support/errors.hpp"

namespace gemmlab {
namespace {

constexpr const char* kHostSignature =
    "A host kernel computes C += A B, and has this type:\n"
    "    void f(uint32_t N, uint32_t M, uint32_t K, double *A, uint32_t ldA, double *B, uint32_t "
    "ldB, double *C, uint32_t ldC)";

// This must be valid as C and as C++. backends/cpu/functions.cpp defines the functions that it
// declares.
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

// backends/cpu/fenced_heap.cpp defines the wrappers.
Strings fenced_heap_flags() {
  Strings flags;
  for (const std::string& name : split("malloc free calloc realloc aligned_alloc posix_memalign "
                                       "_Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm",
                                       ' '))
    flags.push_back("--wrap=" + name);
  return flags;
}

// The text tells only which parameters are pointers. The compiler checks the rest.
bool has_host_signature(const Declaration& function) {
  if (function.parameters.size() != 9) return false;
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const Parameter& parameter = function.parameters[i];
    const Words words = words_in(parameter.declaration);
    const bool is_matrix = i == 3 || i == 5 || i == 7;
    if (parameter.is_pointer() != is_matrix || words.contains("float") ||
        (!is_matrix && words.contains("double")))
      return false;
  }
  return true;
}

// It goes right after the function's closing brace, and so shares its namespace and its #if.
std::string registration_of(const Declaration& function, bool is_c) {
  // In C, an `inline` function has no body to call until it is also declared without that word.
  return (is_c ? fmt::format(" extern __typeof__({0}) {0};", function.name()) : "") +
         fmt::format(
             " static void gemmlab_call_{0}(GEMMLAB_PARAMETERS_) {{ {1}(N_, M_, K_, A_, ldA_, B_, "
             "ldB_, C_, ldC_); }} __attribute__((constructor)) static void gemmlab_add_{0}(void) "
             "{{ gemmlab_add_function(&gemmlab_slot, {2}, gemmlab_call_{0}); }}",
             function.first_token, function.name(), string_literal(function.name()));
}

std::vector<Declaration> chosen_functions(const KernelFile& file, Tokens tokens) {
  std::vector<Declaration> chosen;
  Strings names;
  std::string refusal;
  for (const Declaration& function : declarations_in(tokens)) {
    if (!function.is_function() || function.is_member || function.names.empty()) continue;
    names.push_back(function.name());
    if (!file.selects(function.name())) continue;
    if (has_host_signature(function) && !function.is_template()) {
      chosen.push_back(function);
    } else if (has_host_signature(function)) {
      refusal = fmt::format("{}:{}: {} is a template; call an instance of it from a plain function",
                            file.typed, function.line, function.name());
    } else if (!file.only.empty()) {
      refusal = fmt::format("{}:{}: {} has another signature", file.typed, function.line,
                            function.heading());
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
  const TokenList tokens(file.source, file.path);
  std::string source = file.source;
  for (const Declaration& function : chosen_functions(file, tokens.all())) {
    const std::size_t end = tokens.offset_of(tokens.all()[function.end_token - 1]) + 1;
    source.insert(end + source.size() - file.source.size(), registration_of(function, is_c));
  }
  const auto build = [=, &compiler](const ParamValues& values, const BuildTarget& /*target*/) {
    return compiler.build({.preamble = parameter_macros(values) + kHostPreamble,
                           .source = source,
                           .file = file.path,
                           .flags = file.spec.flags,
                           .is_c = is_c,
                           .epilogue = include_lines(file.spec.flags.absolute().sources),
                           .linker_flags = fenced_heap_flags()});
  };

  const ParamValues first_values =
      macros_read(words_in(file.source), first_values_of(loading.wishes.params));
  const BuiltModule built = build(first_values, {});
  if (built.path.empty())
    throw InputError("{} does not compile:\n{}", file.typed, trimmed(built.log));
  std::vector<Kernel> kernels = loading.kernels_in(built);
  for (Kernel& kernel : kernels) {
    for (const auto& [name, value] : first_values) kernel.params.push_back({name, value});
    kernel.build = build;
    kernel.reads_as_told = true;
  }
  if (kernels.empty()) throw InputError("{}: the preprocessor leaves no host kernel", file.typed);
  return kernels;
}

}  // namespace gemmlab
