// `--plugin FILE`: a module that another project has built.
#include "catalogue/sources.hpp"
#include "support/errors.hpp"
#include "support/fingerprint.hpp"

namespace gemmlab {

std::vector<Kernel> load_plugin(const std::string& file, const Loading& loading) {
  const BuiltModule module{fs::absolute(file), content_hash(read_file(file))};
  std::vector<Kernel> kernels = loading.kernels_in(module);
  if (kernels.empty()) throw InputError("{} registers no variant", file);
  for (Kernel& kernel : kernels)
    kernel.build = never_built_again(module, "a plugin has no source; name that with --kernel");
  return kernels;
}

}  // namespace gemmlab
