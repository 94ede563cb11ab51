#include "catalogue/sources.hpp"

#include "compile/rewrite.hpp"
#include "support/errors.hpp"
#include "support/tags.hpp"

namespace gemmlab {

Kernel absent_kernel(const KernelFile& file, const Loading& loading, std::string reason) {
  std::string name = file.only;
  if (name.empty()) name = tag_value(read_tags(file.source), "name");
  if (name.empty()) name = file.path.stem();
  return {.name = name, .problem = loading.problem, .absence = std::move(reason)};
}

std::string foreign_or_throw(const KernelFile& file, const std::string& source,
                             const BuiltModule& failure, const Loading& loading) {
  const BackendTraits& backend = loading.backend();
  const std::string foreign = foreign_construct(source, backend.maker);
  if (foreign.empty())
    throw InputError("{} does not compile for {}:\n{}", file.typed, backend.name,
                     trimmed(failure.log));
  return fmt::format("the {} backend cannot build it, as it uses {}", backend.name, foreign);
}

}  // namespace gemmlab
