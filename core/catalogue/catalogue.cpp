#include "catalogue/catalogue.hpp"

#include "support/errors.hpp"

namespace gemmlab {
namespace {

std::vector<Kernel> load_file(const KernelFile& file, const Loading& loading) {
  const std::string& backend = loading.backend().name;
  if (!contains(file.backends, backend)) {
    return {absent_kernel(file, loading,
                          fmt::format("it is written for {}, and this is the {} backend",
                                      listed(file.backends), backend))};
  }
  const auto load = file.kind == KernelFile::Kind::kVariants       ? load_variant_file
                    : file.kind == KernelFile::Kind::kGpuFunctions ? load_gpu_functions
                                                                   : load_host_functions;
  return load(file, loading);
}

}  // namespace

Catalogue::Catalogue(const BackendTraits& backend, const Installation& installation,
                     const fs::path& cache, const UserKernels& users, Worker& worker)
    : compiler_(backend, installation, cache) {
  if (const std::string& error = worker.probe(backend).load_error; !error.empty())
    throw InputError("the {} backend cannot be used: {}", backend.name, error);
  const Loading loading{compiler_, worker, users.params, users.problem};
  std::vector<Kernel> shipped = load_shipped(loading);
  for (const std::string& file : users.plugins)
    add_users(load_plugin(file, loading), Origin::kPlugin, file, shipped);
  for (const KernelFile& file : users.files)
    add_users(load_file(file, loading), Origin::kSourceFile, file.typed, shipped);
  require_declared(users.params, shipped);

  std::erase_if(shipped, [&](const Kernel& kernel) {
    return std::ranges::find(kernels_, kernel.name, &Kernel::name) != kernels_.end();
  });
  std::ranges::move(shipped, std::back_inserter(kernels_));
}

const Kernel* Catalogue::baseline_for(const Task& task) const {
  const auto found = std::ranges::find_if(kernels_, [&](const Kernel& kernel) {
    return kernel.is_baseline() && kernel.dtype == task.dtype && kernel.problem == task.problem;
  });
  return found == kernels_.end() ? nullptr : &*found;
}

void Catalogue::add_users(std::vector<Kernel> found, Origin origin, const std::string& file,
                          const std::vector<Kernel>& shipped) {
  for (Kernel& added : found) {
    for (const Kernel& other : shipped) {
      if (other.is_baseline() && other.name == added.name)
        throw InputError("{}: the name '{}' is the baseline's; choose another", file, added.name);
    }
    for (const Kernel& other : kernels_) {
      if (other.name == added.name && other.dtype == added.dtype)
        throw InputError("{} and {} both define {}; rename one", other.file, file, added.name);
    }
    added.origin = origin;
    added.file = file;
    kernels_.push_back(std::move(added));
  }
}

void Catalogue::require_declared(const ParamSweeps& params,
                                 const std::vector<Kernel>& shipped) const {
  Strings declared;
  for (const std::vector<Kernel>* list : {&kernels_, &shipped}) {
    for (const Kernel& kernel : *list) {
      for (const Param& param : kernel.params) add_once(declared, param.name);
    }
  }
  for (const auto& [name, sweep] : params) {
    if (!contains(declared, name))
      throw InputError("{}: no variant has a parameter {}{}", sweep.where, shown(name),
                       suggestion(name, declared));
  }
}

}  // namespace gemmlab
