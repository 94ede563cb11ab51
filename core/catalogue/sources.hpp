// The sources of kernels. Each is one file in this folder, and gives plain Kernels, so nothing
// after the catalogue can tell them apart.
#pragma once

#include "catalogue/kernel_file.hpp"
#include "catalogue/parameters.hpp"
#include "compile/compiler.hpp"
#include "compile/declarations.hpp"
#include "worker/worker.hpp"

namespace gemmlab {

// What does not load can become a faulty kernel: always, or only if there is more to run.
enum class OnError : std::uint8_t { kStop, kGoOnWithOthers, kRecord };

// What the config and the flags say about all of the user's kernels.
struct Wishes {
  ParamSweeps params;                   // a file declares those that it reads
  std::string problem = kUsualProblem;  // of a file that cannot be built to tell its own
  // These are for code that compiles for several element types. A type from a flag or a case is
  // always built. A type from a config's key is built only if the code suits it.
  std::vector<ElementType> bound_dtypes = {}, preferred_dtypes = {};
  std::string arch = {};  // if the user names one
  Strings c_dtypes = {
      Settings().c_dtype};   // for code with short operands that leaves C's type open
  bool has_batches = false;  // the user gives batch_count, so tensors have three axes
  Strings expressions = {};  // the activations that have no name
  OnError on_error = OnError::kStop;
  double timeout = 0;  // in seconds

  // Loading a framework or a runtime may take longer than a short timeout allows.
  [[nodiscard]] double seconds_to_load() const { return std::max(timeout, 30.0); }
};

// What a source may use. The compiler outlives the kernels.
struct Loading {
  Compiler& compiler;
  Worker& worker;
  const Wishes& wishes;
  mutable std::mutex worker_mutex = {};  // files load side by side

  [[nodiscard]] const BackendTraits& backend() const { return compiler.backend(); }
  [[nodiscard]] std::vector<Kernel> kernels_in(const BuiltModule& module) const {
    const std::scoped_lock lock(worker_mutex);
    std::vector<Kernel> kernels =
        worker.kernels_in(backend(), module.path, wishes.seconds_to_load());
    for (Kernel& kernel : kernels) kernel.module = module;
    return kernels;
  }
};

std::vector<Kernel> load_shipped(const Loading& loading);

// These throw InputError for a file that does not compile, or that has nothing to run.
std::vector<Kernel> load_plugin(const std::string& file, const Loading& loading);
std::vector<Kernel> load_variant_file(const KernelFile& file, const Loading& loading);
std::vector<Kernel> load_gpu_functions(const KernelFile& file, const Loading& loading);
// If `only_its_own`, it takes just the calls of functions that the file has, and may give nothing.
std::vector<Kernel> load_calls(const KernelFile& file, const Loading& loading, bool only_its_own);
std::vector<Kernel> load_host_functions(const KernelFile& file, const Loading& loading);
std::vector<Kernel> load_python_functions(const KernelFile& file, const Loading& loading,
                                          bool calls_are_shared);

// Returns the path of the module for an activation, or throws InputError.
std::string build_expression(const std::string& text, const Loading& loading);

// Builds the CUDA extensions of a Python kernel for the cpu backend, or says why it is absent.
void add_extension(Kernel& kernel, const KernelFile& file, const std::string& source,
                   const Loading& loading);

// The builder of a kernel that has only this module. Any other target fails with `reason`.
Builder never_built_again(const BuiltModule& module, const std::string& reason);

// Stands for a file that cannot run here, so that it is listed as skipped.
Kernel absent_kernel(const KernelFile& file, const Loading& loading, std::string reason);
// Makes the kernel one that fails with this error.
Kernel as_faulty(Kernel kernel, Cause cause, const std::string& error);
// The lines that include these files in a source. Their main functions are renamed so that they do
// not clash.
std::string include_lines(const Strings& files);
std::string absence_for(const std::string& construct, const Loading& loading);
// That for the first construct in these that the backend lacks, or nothing.
std::string absence_for_any(const std::vector<Declaration>& declarations, const Loading& loading);
// The words of a compiler's first error, without the name of the file.
Words words_of_complaint(const std::string& error);
[[noreturn]] void throw_compiler_error(const KernelFile& file, const std::string& log,
                                       const BackendTraits& backend);

}  // namespace gemmlab
