#include "backend.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "quiet_arithmetic.hpp"

namespace gemmlab::blas {
namespace {

// Made on demand, as another library may multiply before ours has started.
const std::filesystem::path& own_folder() {
  static const std::filesystem::path folder = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<const void*>(&own_folder), &library);
    std::error_code unreadable;
    return std::filesystem::canonical(library.dli_fname, unreadable).parent_path();
  }();
  return folder;
}

// The library's path may be relative, and the program may change its folder.
[[gnu::constructor]] void find_own_folder() { own_folder(); }

}  // namespace

LoadedBackend load_backend(const std::string& name) {
  const QuietArithmetic quiet;
  const std::string path = own_folder() / "gemmlab" / ("blas_" + name + ".so");
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, "gemmlab_blas_module") : nullptr;
  if (entry == nullptr) return {nullptr, "the " + name + " backend does not load: " + dlerror()};
  const Backend* backend = reinterpret_cast<decltype(&gemmlab_blas_module)>(entry)();
  if (!backend->has_device()) return {nullptr, "the " + name + " backend finds no device"};
  return {backend};
}

}  // namespace gemmlab::blas
