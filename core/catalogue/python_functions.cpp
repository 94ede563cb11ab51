// A user's Python functions: Triton, PyTorch or NumPy. The bridge in python/ reads the file.
#include <spdlog/spdlog.h>

#include "catalogue/sources.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

constexpr const char* kAdviceOnTf32 =
    "Triton's tl.dot uses TF32 unless it is given input_precision=\"ieee\", and PyTorch does after "
    "allow_tf32 or set_float32_matmul_precision";

// Most functions have no type of their own, and so get those that the run asks for.
std::vector<ElementType> wished_dtypes(const PythonFunction& function, const Wishes& wishes) {
  if (!wishes.bound_dtypes.empty()) return wishes.bound_dtypes;
  if (function.dtype) return {*function.dtype};
  return wishes.preferred_dtypes.empty() ? std::vector{ElementType()} : wishes.preferred_dtypes;
}

Kernel python_kernel(const PythonFunction& function, const ParamValues& settable,
                     const Wishes& wishes) {
  const auto [m, n, k] = function.multiples;
  Kernel kernel{.name = function.name,
                .summary = "A Python function",
                .added_limits = {.m_multiple = m,
                                 .n_multiple = n,
                                 .k_multiple = k,
                                 .dense = function.is_dense},
                .usual = function.settings,
                .usual_sizes = function.sizes,
                .keeps_b = function.keeps_b,
                .takes_batches_only_if_told = function.settings.batch_count > 1};
  Strings given;
  Strings pairs;
  bool needs_scales = false;
  for (const auto& [parameter, argument] : function.arguments) {
    given.push_back(argument);
    pairs.push_back(fmt::format("{}={}", parameter, argument));
    // An optional `b` may be meant for something else, so it gets a bias only when the user asks.
    if (argument == "bias" && (parameter.size() > 1 || contains(function.required, parameter)))
      kernel.usual.bias = "n";
    needs_scales =
        needs_scales || (argument == "scale_a" && contains(function.required, parameter));
    if (!settable.contains(argument)) continue;
    kernel.params.push_back(contains(function.required, parameter)
                                ? Param{argument, settable.at(argument)}
                                : Param{argument, kUnsetInPython, {}, true});
  }
  kernel.invocation = {fmt::format("{}({})", function.name, joined(pairs)), function.arguments};
  kernel.added_limits.no_alpha = !contains(given, "alpha");
  kernel.added_limits.no_beta = !contains(given, "beta") || !contains(given, "C");
  const bool has_batch_axis =
      wishes.has_batches || contains(given, "batch_count") || function.settings.batch_count > 1;
  if (has_batch_axis) kernel.invocation.bindings[binding::kHasBatchAxis] = 1;
  kernel.extras = {has_batch_axis,
                   has_batch_axis,
                   contains(given, "bias"),
                   true,
                   contains(given, "scale_a"),
                   needs_scales,
                   true};
  const auto layouts = GemmLayout::all();
  kernel.layouts = {layouts.begin(), layouts.end()};
  kernel.reads_as_told = true;
  kernel.kernel_regex = ".";
  kernel.advice_on_tf32 = kAdviceOnTf32;
  return kernel;
}

PythonFile read_python_file(const KernelFile& file, const ParamValues& settable,
                            const Loading& loading) try {
  const std::scoped_lock lock(loading.worker_mutex);
  return loading.worker.read_python_file(file.path, file.only, names_in(settable),
                                         loading.wishes.seconds_to_load());
} catch (const FileFault& fault) {
  Strings lines = split(fault.what(), '\n');
  for (std::string& line : lines) line = printable(line);
  throw FileFault(fault.cause, file.typed + ": " + joined(lines, "\n"));
}

}  // namespace

std::vector<Kernel> load_python_functions(const KernelFile& file, const Loading& loading,
                                          bool calls_are_shared) {
  if (!file.spec.calls.empty() && !calls_are_shared)
    throw InputError("{}: --call is for C++; in Python, write a function that makes the call",
                     file.typed);
  const ParamValues settable = first_values_of(loading.wishes.params);
  const PythonFile found = read_python_file(file, settable, loading);
  if (!found.refusal.empty()) throw InputError("{}: {}", file.typed, printable(found.refusal));
  if (found.functions.empty() && !file.only.empty())
    throw InputError("{} has no function {}{}", file.typed, shown(file.only),
                     found.names.empty() ? "" : suggestion(file.only, found.names));
  if (found.functions.empty())
    throw InputError(
        "{} has no function of the form fn(a, b) or fn(a, b, c). If it is imported from elsewhere, "
        "name it after a colon",
        file.typed);

  for (const std::string& helper : found.helpers)
    spdlog::info("{} is left out, as another function calls it; to run it, name it after a colon",
                 helper);

  std::vector<Kernel> kernels;
  for (const PythonFunction& function : found.functions) {
    Kernel kernel = python_kernel(function, settable, loading.wishes);
    if (loading.backend().is_host && found.runs_natively_on_host)
      kernel.execution = Execution::kHost;
    kernel.libraries = found.versions;
    kernel.script = file.path;
    kernel.module = {file.path, found.code_hash};
    kernel.build = never_built_again(kernel.module, "gemmlab has no compiler for Python");
    if (!found.extension.empty()) add_extension(kernel, file, found.extension, loading);
    for (const ElementType dtype : wished_dtypes(function, loading.wishes)) {
      kernel.dtype = dtype;
      kernels.push_back(kernel);
    }
  }
  return kernels;
}

}  // namespace gemmlab
