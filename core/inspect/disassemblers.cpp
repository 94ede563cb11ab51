#include "inspect/disassemblers.hpp"

#include "support/errors.hpp"

namespace gemmlab {

Strings disassemblers_for(GpuMaker maker) {
  return maker == GpuMaker::kAmd ? Strings{"llvm-readelf", "llvm-objdump"}
                                 : Strings{"cuobjdump", "nvdisasm"};
}

std::string find_disassembler(const std::string& name, const fs::path& compiler) {
  // The compiler's own tool is preferred, as that of another release may not know the architecture.
  for (const fs::path& folder :
       {fs::weakly_canonical(compiler).parent_path(), compiler.parent_path()}) {
    if (fs::exists(folder / name)) return folder / name;
  }
  if (const auto found = find_program(name)) return *found;
  throw InputError("{} was not found beside {} or on the PATH; it comes with {}", name,
                   compiler.string(),
                   name.starts_with("llvm") ? "ROCm's LLVM" : "the CUDA package cuda-" + name);
}

}  // namespace gemmlab
