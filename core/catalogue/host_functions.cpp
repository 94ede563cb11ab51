// A user's plain C or C++ functions, which run natively on the CPU.
#include <spdlog/spdlog.h>

#include <algorithm>

#include "catalogue/host_signature.hpp"
#include "catalogue/piece.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

constexpr const char* kHostSignatures =
    "A host kernel takes three matrices of double, float, their complex types or int, and their "
    "sizes, as in\n"
    "    (A, B, C, n)\n"
    "    (m, n, k, A, lda, B, ldb, C, ldc), which computes C += A B\n"
    "    (m, n, k, alpha, A, lda, B, ldb, beta, C, ldc), or the arguments of dgemm_ or cblas_dgemm";

// This must be valid as C and as C++.
constexpr const char* kHostPreamble = R"(
#ifndef __cplusplus
#define _GNU_SOURCE
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#endif
#include <gemmlab/plain/host_call.h>
#include <stdint.h>
static void* gemmlab_slot;
#ifdef __cplusplus
#define restrict __restrict__
extern "C"
#endif
__attribute__((visibility("default"))) void* gemmlab_module(void) {
  return gemmlab_function_module(&gemmlab_slot);
}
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

struct HostFunction {
  const Declaration* declaration;
  HostCall call;
};

std::string registration_of(const HostFunction& function, bool is_c) {
  const Declaration& declared = *function.declaration;
  const HostCall& call = function.call;
  // In C, an `inline` function has no body to call until it is also declared without that word.
  std::string text = fmt::format(
      "{5}static void gemmlab_call_{0}(const struct GemmlabHostCall* gemmlab_) {{ {1}{2}({3}); }} "
      "__attribute__((constructor)) static void gemmlab_add_{0}(void) {{ "
      "gemmlab_add_function(&gemmlab_slot, \"entry_{0}\", \"{4}\", {6:d}, {7:d}, "
      "gemmlab_call_{0}); }}",
      declared.first_token, call.locals, declared.name(), joined(call.values), call.type.name(),
      is_c ? fmt::format("extern __typeof__({0}) {0}; ", declared.name()) : "",
      call.needs_c_by_columns, call.is_told_layout);
  return beside_function(declared, text, words_in(text));
}

// Unless the user names them, a file's helpers are left out. Those are the functions that another
// kernel calls, and all other forms where the file has a kernel that computes C += A B.
void drop_helpers(std::vector<HostFunction>& functions, const Outline& outline) {
  const auto adds = [](const HostFunction& function) { return function.call.limits.adds_only; };
  Reach called;
  for (const HostFunction& function : functions) {
    Reach own = outline.reach(*function.declaration);
    std::erase_if(
        own, [&](const Declaration* one) { return one->name() == function.declaration->name(); });
    called.merge(own);
  }
  std::erase_if(functions, [&](const HostFunction& function) {
    return !adds(function) && called.contains(function.declaration);
  });
  if (std::ranges::any_of(functions, adds)) std::erase_if(functions, std::not_fn(adds));
}

std::vector<HostFunction> chosen_functions(const KernelFile& file, const Outline& outline,
                                           std::string& refusal) {
  std::vector<HostFunction> chosen;
  Strings names;
  std::string near_miss;
  for (const Declaration& function : outline.declarations()) {
    if (!function.is_function() || !function.owner.empty() || function.names.empty() ||
        (function.file != file.path && !file.names_one()))
      continue;
    names.push_back(function.name());
    if (!file.selects(function.name())) continue;
    const std::optional<HostCall> call = host_call_for(function, outline);
    if (call && !function.is_template()) {
      chosen.push_back({&function, *call});
    } else if (function.is_template() && function.parameters.size() >= 4 &&
               (call || !file.only.empty())) {
      refusal = fmt::format("{}:{}: {} is a template; call an instance of it from a plain function",
                            file.typed, function.line, function.name());
    } else if (!file.only.empty() ||
               std::ranges::count_if(function.parameters, &Parameter::is_pointer) >= 3) {
      near_miss = fmt::format("{}:{}: {} has another signature", file.typed, function.line,
                              function.heading());
    }
  }
  if (file.only.empty()) drop_helpers(chosen, outline);
  if (refusal.empty() && (chosen.empty() || !file.only.empty())) refusal = near_miss;
  if (!chosen.empty() && !refusal.empty()) spdlog::warn("left out: {}", refusal);
  refusal = !refusal.empty() ? fmt::format("{}. {}", refusal, kHostSignatures)
            : !file.only.empty() && !names.empty()
                ? fmt::format("{} has no function {}{}", file.typed, shown(file.only),
                              suggestion(file.only, names))
                : fmt::format("{} defines no __global__ function and no host kernel. {}",
                              file.typed, kHostSignatures);
  return chosen;
}

bool lacks_instructions(const BuiltModule& built) {
  return contains(built.log, "target specific option mismatch") ||
         contains(built.log, "needs isa option") || contains(built.log, "target feature");
}

Kernel completed(Kernel kernel, const HostFunction& function, const KernelFile& file) {
  const HostCall& call = function.call;
  kernel.entry = std::exchange(kernel.name, function.declaration->name());
  kernel.added_limits = call.limits;
  set_extras(kernel, call.arguments);
  kernel.reads_as_told = !call.is_told_layout;
  kernel.invocation = call.invocation;
  kernel.invocation.bindings[binding::kRowsOfBands] =
      call.limits.square || call.limits.dense ? 0 : file.spec.multiples.value_or(Multiples()).m;
  return kernel;
}

}  // namespace

std::vector<Kernel> load_host_functions(const KernelFile& file, const Loading& loading) {
  Compiler& compiler = loading.compiler;
  const ParamValues first_values =
      macros_read(words_in(file.source), first_values_of(loading.wishes.params));
  CompileJob job{.preamble = parameter_macros(first_values) + kHostPreamble,
                 .source = file.source,
                 .file = file.path,
                 .flags = file.spec.flags,
                 .is_c = file.path.extension() == ".c",
                 .is_host_code = true,
                 .epilogue = include_lines(file.spec.flags.absolute().sources),
                 .linker_flags = fenced_heap_flags()};
  const Preprocessed preprocessed = compiler.preprocess(job);
  if (preprocessed.error) throw_compiler_error(file, *preprocessed.error, loading.backend());
  const Outline outline(declarations_in(TokenList(preprocessed.text, file.path).all()),
                        GpuMaker::kNone);
  std::string refusal;
  const std::vector<HostFunction> functions = chosen_functions(file, outline, refusal);
  // GPU code can call more kinds of function, such as templates.
  if (functions.empty() && file.is_header() && !file.only.empty())
    return load_gpu_functions(file, loading);
  for (const HostFunction& function : functions)
    job.epilogue += registration_of(function, job.is_c);
  job.failure_depends_on = preprocessed.headers;

  BuiltModule built = compiler.build(job);
  if (lacks_instructions(built)) {
    spdlog::info("{} uses intrinsics that need a flag, so it gets -march=native", file.typed);
    job.flags.cflags.emplace_back("-march=native");
    built = compiler.build(job);
  }
  // It is compiled even so, since a syntax error may be what hides its functions.
  if (functions.empty() && (!built.path.empty() || lacks_instructions(built)))
    throw InputError("{}", refusal);
  if (lacks_instructions(built))
    return {
        absent_kernel(file, loading,
                      "this processor lacks instructions that it uses: " + first_error(built.log))};
  if (built.path.empty()) throw_compiler_error(file, built.log, loading.backend());

  std::vector<Kernel> kernels;
  for (const Kernel& registered : loading.kernels_in(built)) {
    const auto function =
        std::ranges::find(functions, registered.name, [](const HostFunction& one) {
          return fmt::format("entry_{}", one.declaration->first_token);
        });
    Kernel& kernel = kernels.emplace_back(completed(registered, *function, file));
    for (const auto& [name, value] : first_values) kernel.params.push_back({name, value});
    kernel.build = [job, &compiler](const ParamValues& values, const BuildTarget& target) {
      CompileJob own = job;
      own.preamble = parameter_macros(values) + kHostPreamble;
      own.target.is_watched = target.is_watched;
      return compiler.build(own);
    };
  }
  return kernels;
}

}  // namespace gemmlab
