// The CUDA that a Python file gives to load_inline. Without a GPU it is built as any other source
// is, with a stand-in for PyTorch, and so gets the access checks too.
#include "catalogue/gpu_source.hpp"

namespace gemmlab {
namespace {

// What the backend lacks, if that is why the source does not compile.
std::string lack_in(const GpuSource& source, const std::string& error, const Loading& loading) {
  std::string absence = absence_for_any(source.outline().declarations(), loading);
  if (!absence.empty() ||
      !has_match(words_of_complaint(error),
                 {"at", "torch", "c10", "py", "pybind11", "AT_*", "TORCH_*", "C10_*"}))
    return absence;
  return "with no GPU, gemmlab has only a part of PyTorch's C++ interface: " + error;
}

}  // namespace

void add_extension(Kernel& kernel, const KernelFile& file, const std::string& source,
                   const Loading& loading) {
  KernelFile extension = file;
  extension.source = source;
  extension.native_backend = find_backend(contains(source, "<hip/") ? "hip" : "cuda");
  const auto read = std::make_shared<const GpuSource>(extension, loading);
  kernel.build = [read, code_hash = kernel.module.code_hash](const ParamValues& /*values*/,
                                                             const BuildTarget& target) {
    BuiltModule built = read->build("", {}, {}, target, false);
    built.code_hash = code_hash;
    return built;
  };
  kernel.module = kernel.build({}, {});
  if (loading.wishes.arch.empty())
    kernel.added_limits.archs = {extension.native_backend->usual_arch};
  if (!kernel.module.path.empty()) return;
  kernel.absence = lack_in(*read, first_error(kernel.module.log), loading);
  if (kernel.absence.empty()) throw_compiler_error(file, kernel.module.log, loading.backend());
}

}  // namespace gemmlab
