#include "real_function.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace gemmlab::blas {
namespace {

Dl_info object_at(const void* address) {
  Dl_info found{};
  if (dladdr(address, &found) == 0) found.dli_fname = "";
  return found;
}

bool is_file_of(const char* library, const char* path) {
  return std::filesystem::path(path).filename().string().starts_with(library);
}

// Among a loaded file and those that it depends on. The file is kept loaded from then on.
void* function_under(const char* path, const char* name) {
  void* object = *path != '\0' ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* function = object != nullptr ? dlsym(object, name) : nullptr;
  const void* own_base = object_at(reinterpret_cast<const void*>(&function_under)).dli_fbase;
  return function != nullptr && object_at(function).dli_fbase != own_base ? function : nullptr;
}

std::vector<std::string> loaded_files() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

void* search(const char* name, const char* library, const void* caller) {
  void* next = dlsym(RTLD_NEXT, name);
  // Another interposer keeps its turn.
  if (next != nullptr && !is_file_of(library, object_at(next).dli_fname)) return next;
  // Python loads its modules out of RTLD_NEXT's reach, and two may have different releases.
  if (void* own = function_under(object_at(caller).dli_fname, name)) return own;
  if (next != nullptr) return next;
  // The caller has jumped here as its last act, or has found us by dlsym.
  for (const std::string& path : loaded_files()) {
    if (!is_file_of(library, path.c_str())) continue;
    if (void* found = function_under(path.c_str(), name)) return found;
  }
  return nullptr;
}

}  // namespace

bool is_code_of(const char* library, const void* address) {
  return is_file_of(library, object_at(address).dli_fname);
}

void* real_function(const char* name, const char* library, const void* caller) {
  static std::mutex mutex;
  static std::map<std::pair<const char*, const void*>, void*> known;
  {
    const std::scoped_lock lock(mutex);
    if (const auto found = known.find({name, caller}); found != known.end()) return found->second;
  }
  // Not under our lock, since the loader has one of its own.
  void* function = search(name, library, caller);
  dlerror();  // the program must not find an error of ours there
  const std::scoped_lock lock(mutex);
  return known[{name, caller}] = function;
}

}  // namespace gemmlab::blas
