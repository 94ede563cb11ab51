// The sources of kernels. Each is one file in this folder, and gives plain Kernels, so nothing
// after the catalogue can tell them apart.
#pragma once

#include "catalogue/kernel_file.hpp"
#include "catalogue/parameters.hpp"
#include "compile/compiler.hpp"
#include "worker/worker.hpp"

namespace gemmlab {

// What a source may use. The compiler outlives the kernels.
struct Loading {
  Compiler& compiler;
  Worker& worker;
  const ParamSweeps& params;
  const std::string& problem;  // of a file that cannot be built to tell its own

  [[nodiscard]] const BackendTraits& backend() const { return compiler.backend(); }
  [[nodiscard]] std::vector<Kernel> kernels_in(const BuiltModule& module) const {
    std::vector<Kernel> kernels = worker.kernels_in(backend(), module.path);
    for (Kernel& kernel : kernels) kernel.module = module;
    return kernels;
  }
};

std::vector<Kernel> load_shipped(const Loading& loading);

// These throw InputError for a file that does not compile, or that has nothing to run.
std::vector<Kernel> load_plugin(const std::string& file, const Loading& loading);
std::vector<Kernel> load_variant_file(const KernelFile& file, const Loading& loading);
std::vector<Kernel> load_gpu_functions(const KernelFile& file, const Loading& loading);
std::vector<Kernel> load_host_functions(const KernelFile& file, const Loading& loading);

// Stands for a file that cannot run here, so that it is listed as skipped.
Kernel absent_kernel(const KernelFile& file, const Loading& loading, std::string reason);
// Why `source`, which did not build, is not for this backend. If it is, this throws InputError with
// the compiler's log.
std::string foreign_or_throw(const KernelFile& file, const std::string& source,
                             const BuiltModule& failure, const Loading& loading);

}  // namespace gemmlab
