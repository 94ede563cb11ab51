// `--plugin FILE`: a module that another project has built.
#pragma once

#include "plan/kernel.hpp"
#include "support/errors.hpp"
#include "worker/worker.hpp"

namespace gemmlab {

inline std::vector<Kernel> load_plugin(const std::string& file, const std::string& backend,
                                       Worker& worker) {
  const BuiltModule module{fs::absolute(file), fingerprint(read_file(file)).substr(0, 16), ""};
  const auto build = [module](const ParamValues&, const std::string& device_arch) {
    return device_arch.empty()
               ? module
               : BuiltModule{"", "", "error: a plugin has no source; name that with --kernel"};
  };
  std::vector<Kernel> kernels;
  for (const Offer& offer : worker.offers_in(backend, module.path))
    kernels.push_back({offer, file, false, build, true});
  if (kernels.empty()) throw InputError("{} registers no variant", file);
  return kernels;
}

}  // namespace gemmlab
