#include "catalogue/sources.hpp"

#include <spdlog/spdlog.h>

#include "compile/platforms.hpp"
#include "support/fingerprint.hpp"
#include "support/tags.hpp"

namespace gemmlab {

Kernel absent_kernel(const KernelFile& file, const Loading& loading, std::string reason) {
  std::string name = file.names_one() ? file.only + file.instance : "";
  if (name.empty()) name = tag_value(read_tags(file.source), "name");
  if (name.empty()) name = file.path.stem();
  return {.name = name, .problem = loading.wishes.problem, .absence = std::move(reason)};
}

Kernel as_faulty(Kernel kernel, Cause cause, const std::string& error) {
  constexpr std::size_t kLongestReason = 4000;
  spdlog::error("{}", error);
  kernel.absence = cut_to(error, kLongestReason);
  kernel.fault = cause;
  kernel.module.code_hash = content_hash(error);  // so that --resume tries a changed file again
  return kernel;
}

Builder never_built_again(const BuiltModule& module, const std::string& reason) {
  return [=](const ParamValues& /*values*/, const BuildTarget& target) {
    return target.is_usual() ? module : BuiltModule{"", "", reason};
  };
}

std::string include_lines(const Strings& files) {
  std::string lines;
  for (std::size_t i = 0; i < files.size(); ++i)
    lines +=
        fmt::format("#define main gemmlab_main_{}\n#include \"{}\"\n#undef main\n", i, files[i]);
  return lines;
}

std::string absence_for(const std::string& construct, const Loading& loading) {
  return fmt::format("the {} backend cannot build it, as it uses {}", loading.backend().name,
                     construct);
}

std::string absence_for_any(const std::vector<Declaration>& declarations, const Loading& loading) {
  for (const Declaration& declaration : declarations) {
    const std::string foreign = foreign_construct(declaration, loading.backend().maker);
    if (!foreign.empty()) return absence_for(foreign, loading);
  }
  return {};
}

Words words_of_complaint(const std::string& error) {
  return words_in(replaced(error.substr(std::min(error.find("error: "), error.size())), "'", " "));
}

void throw_compiler_error(const KernelFile& file, const std::string& log,
                          const BackendTraits& backend) {
  throw FileFault(Cause::kCompileError, fmt::format("{} does not compile for {}:\n{}", file.typed,
                                                    backend.name, trimmed(log)));
}

}  // namespace gemmlab
