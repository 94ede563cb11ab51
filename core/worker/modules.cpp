#include "worker/modules.hpp"

#include <dlfcn.h>

#include <set>

#include "support/errors.hpp"

namespace gemmlab {
namespace {

// The files of one name are one kernel on several backends, so they share a role.
Role role_of(const std::string& name, const Module& module) {
  const auto says_so = [&](const SourceFile& file) {
    return file.name == name && file.is_baseline;
  };
  return std::ranges::any_of(module.sources, says_so) ? Role::kBaseline : Role::kCandidate;
}

Kernel present_kernel(const VariantEntry& variant, const Module& module, const std::string& path) {
  const auto file = std::ranges::find(module.sources, variant.source, &SourceFile::path);
  const VariantInfo& info = variant.info;
  const std::optional<ElementType> dtype = ElementType::named(variant.dtype);
  if (!dtype) throw InputError("{} has the unknown element type {}", info.name, variant.dtype);
  return {.name = info.name,
          .summary = info.summary,
          .problem = variant.problem,
          .dtype = dtype,
          .dtypes_of_c = {ElementType::named(variant.dtype_of_c).value_or(*dtype)},
          .role = role_of(info.name, module),
          .execution = info.host ? Execution::kHost : Execution::kOwnLaunch,
          .file = variant.source,
          .params = info.params,
          .limits = info.limits,
          .layouts = info.layouts,
          .built_for = info.built_for,
          .kernel_regex = info.kernel_regex,
          .signature = info.signature,
          .extras = info.extras,
          .module = {path, file != module.sources.end() ? file->hash : ""}};
}

Kernel left_out_kernel(const SourceFile& file, const Module& module) {
  Kernel kernel{.name = file.name,
                .problem = file.problem,
                .role = role_of(file.name, module),
                .file = file.path,
                .absence = file.absence,
                .params = file.params,
                .module = {"", file.hash}};
  if (kernel.is_baseline() && !file.is_meant_for_here) {
    kernel.absence = fmt::format("the {} backend has no library for the problem {}",
                                 module.backend_name, file.problem);
  }
  return kernel;
}

}  // namespace

// Modules stay loaded: a GPU runtime does not survive being unloaded.
const Module& load_module(const std::string& path) {
  // Symbols are bound lazily, as a user's main() may call a library that nothing here links.
  void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  void* entry = dlsym(handle, "gemmlab_module");
  if (entry == nullptr) throw InputError("{} is not a gemmlab module", path);
  const Module& module = *reinterpret_cast<const Module* (*)()>(entry)();
  if (module.interface_version != kModuleInterface) {
    throw InputError("{} was built for module interface {}, and this runner has {}; rebuild it",
                     path, module.interface_version, kModuleInterface);
  }
  return module;
}

std::vector<Kernel> kernels_in(const std::string& path) {
  const Module& module = load_module(path);
  std::vector<Kernel> kernels;
  std::set<std::pair<std::string, std::string>> names;  // with their problems
  for (const VariantEntry& variant : module.variants) {
    // Forms that differ only in the type of C are one kernel.
    const Kernel form = present_kernel(variant, module, path);
    auto kernel = std::ranges::find_if(kernels, [&](const Kernel& other) {
      return other.name == form.name && other.problem == form.problem &&
             other.dtype == form.dtype && other.dtypes_of_c != form.dtypes_of_c;
    });
    if (kernel == kernels.end()) {
      kernels.push_back(form);
    } else {
      kernel->dtypes_of_c.push_back(form.dtypes_of_c.front());
    }
    names.emplace(variant.info.name, variant.problem);
  }
  // Of several files with one name, the one that is meant for this backend explains best.
  for (const bool meant_for_here : {true, false}) {
    for (const SourceFile& file : module.sources) {
      if (!file.absence.empty() && file.is_meant_for_here == meant_for_here &&
          names.emplace(file.name, file.problem).second)
        kernels.push_back(left_out_kernel(file, module));
    }
  }
  // The build lists its files in the order of the ladder.
  std::ranges::stable_sort(kernels, {}, [&](const Kernel& kernel) {
    return std::ranges::find(module.sources, kernel.file, &SourceFile::path);
  });
  return kernels;
}

}  // namespace gemmlab
