#include "catalogue/catalogue.hpp"

#include "catalogue/variant_names.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gemmlab {
namespace {

std::vector<Kernel> load_file(const KernelFile& file, const Loading& loading,
                              bool calls_are_shared) {
  if (!file.fault.empty()) throw FileFault(Cause::kCompileError, file.fault);
  const std::string& backend = loading.backend().name;
  // The cpu backend leaves variants for CUDA alone out of its own build, but can interpret their
  // PTX.
  const bool is_worth_a_try = loading.backend().is_host &&
                              file.kind == KernelFile::Kind::kVariants &&
                              contains(file.backends, "cuda");
  if (!contains(file.backends, backend) && !is_worth_a_try) {
    return {absent_kernel(file, loading,
                          fmt::format("it is written for {}, and this is the {} backend",
                                      listed(file.backends), backend))};
  }
  if (file.kind == KernelFile::Kind::kPythonFunctions)
    return load_python_functions(file, loading, calls_are_shared);
  if (!file.spec.calls.empty() &&
      (!calls_are_shared || file.kind == KernelFile::Kind::kGpuFunctions)) {
    if (std::vector<Kernel> calls = load_calls(file, loading, calls_are_shared); !calls.empty())
      return calls;
  }
  const auto load = file.kind == KernelFile::Kind::kVariants       ? load_variant_file
                    : file.kind == KernelFile::Kind::kGpuFunctions ? load_gpu_functions
                                                                   : load_host_functions;
  return load(file, loading);
}

// Adds what the user has said of the file to each of its kernels.
std::vector<Kernel> as_specified(std::vector<Kernel> kernels, const KernelFile& file,
                                 const Loading& loading) {
  const BackendTraits* native = file.native_backend;
  const std::string first_name = kernels.front().name;
  for (Kernel& kernel : kernels) {
    if (!file.spec.name.empty() && kernel.name != first_name)
      throw InputError("{}: the name {} is for one kernel, and here are {} and {}", file.typed,
                       shown(file.spec.name), first_name, kernel.name);
    if (kernel.spec.file.empty()) kernel.spec.file = file.typed + ":" + kernel.name;
    kernel.spec.flags = file.spec.flags;
    kernel.spec.multiples = file.spec.multiples;
    if (!file.spec.name.empty()) rename(kernel, file.spec.name);
    // Emulate the GPU that the file was written for, because CUDA code may rely on warps of 32
    // lanes.
    if (loading.backend().is_host && native != nullptr && loading.wishes.arch.empty() &&
        kernel.added_limits.archs.empty() && !kernel.runs_on_host())
      kernel.added_limits.archs = {native->usual_arch};
  }
  return kernels;
}

// For a function whose last two parameters are n and k, and that has no pitches to tell it more.
void add_reading_with_inner_n(Kernel& kernel) {
  const auto& arguments = kernel.invocation.arguments;
  if (arguments.size() < 2 || arguments.rbegin()[1].second != "n" ||
      arguments.back().second != "k" || !kernel.added_limits.dense ||
      kernel.execution == Execution::kGuessedLaunch)
    return;
  Kernel other = kernel;
  Invocation& changed = other.invocation;
  const std::size_t last = arguments.size() - 1;
  std::swap(changed.arguments[last - 1].second, changed.arguments[last].second);
  std::swap(changed.call.at(changed.call.rfind(',') - 1), changed.call.at(changed.call.size() - 2));
  if (kernel.script.empty()) {
    std::swap(changed.bindings.at(binding::argument(last - 1)),
              changed.bindings.at(binding::argument(last)));
  } else {
    changed.bindings[binding::kHasInnerN] = 1;
  }
  kernel.with_inner_n = std::make_shared<Kernel>(std::move(other));
}

void require_own_names(const std::vector<Kernel>& found, const std::string& file,
                       const std::vector<Kernel>& shipped) {
  for (const Kernel& other : shipped) {
    if (other.is_baseline() && std::ranges::count(found, other.name, &Kernel::name) > 0)
      throw InputError("{}: the name '{}' is the baseline's; choose another", file, other.name);
  }
}

void require_calls_taken(const UserKernels& users, const std::vector<Kernel>& kernels) {
  if (!users.calls_are_shared) return;
  for (const std::string& call : users.files.front().spec.calls) {
    if (std::ranges::none_of(
            kernels, [&](const Kernel& kernel) { return contains(kernel.spec.calls, call); }))
      throw InputError("none of the files has a function that the call {} names", shown(call));
  }
}

}  // namespace

Catalogue::Catalogue(const BackendTraits& backend, const Installation& installation,
                     const fs::path& cache, const UserKernels& users, Worker& worker)
    : compiler_(backend, installation, cache) {
  if (const std::string& error = worker.probe(backend).load_error; !error.empty())
    throw InputError("the {} backend cannot be used: {}", backend.name, error);
  const Loading loading{compiler_, worker, users.wishes};
  for (const std::string& text : users.wishes.expressions)
    worker.know_expression(text, build_expression(text, loading));
  std::vector<Kernel> shipped = load_shipped(loading);
  for (const std::string& file : users.plugins)
    add_users(load_plugin(file, loading), Origin::kPlugin, file, shipped);
  std::vector<std::vector<Kernel>> of_files(users.files.size());
  parallel_each(of_files.size(), [&](std::size_t at) {
    const KernelFile& file = users.files[at];
    try {
      of_files[at] = load_file(file, loading, users.calls_are_shared);
      if (file.spec.name.empty()) require_own_names(of_files[at], file.typed, shipped);
    } catch (const InputError& error) {
      if (users.wishes.on_error <
          (of_files.size() == 1 ? OnError::kRecord : OnError::kGoOnWithOthers))
        throw;
      const auto* fault = dynamic_cast<const FileFault*>(&error);
      of_files[at] = {as_faulty(absent_kernel(file, loading, ""),
                                fault != nullptr ? fault->cause : Cause::kNotAProduct,
                                error.what())};
      of_files[at].front().spec.file = file.spec.file;
    }
    of_files[at] = as_specified(std::move(of_files[at]), file, loading);
  });
  for (std::size_t at = 0; at < of_files.size(); ++at)
    add_users(std::move(of_files[at]), Origin::kSourceFile, users.files[at].typed, shipped);
  make_names_unique(kernels_);
  std::ranges::for_each(kernels_, add_reading_with_inner_n);
  // A faulty file may be the one that has the call or the parameter.
  if (!has_faulty_kernels()) {
    require_calls_taken(users, kernels_);
    require_declared(users.wishes.params, shipped);
  }

  std::erase_if(shipped, [&](const Kernel& kernel) {
    return std::ranges::find(kernels_, kernel.name, &Kernel::name) != kernels_.end();
  });
  std::ranges::move(shipped, std::back_inserter(kernels_));
}

bool Catalogue::has_faulty_kernels() const {
  return std::ranges::any_of(kernels_, &Kernel::is_faulty);
}

const Kernel* Catalogue::baseline_for(const Task& task) const {
  const auto found = std::ranges::find_if(kernels_, [&](const Kernel& kernel) {
    return kernel.is_baseline() && kernel.dtype == task.dtype && kernel.problem == task.problem;
  });
  return found == kernels_.end() ? nullptr : &*found;
}

void Catalogue::add_users(std::vector<Kernel> found, Origin origin, const std::string& file,
                          const std::vector<Kernel>& shipped) {
  require_own_names(found, file, shipped);
  for (Kernel& added : found) {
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
