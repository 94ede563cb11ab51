// A C library that may or may not be installed where the module runs.
#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <type_traits>

namespace gemmlab {

class OptionalLibrary {
 public:
  static constexpr int kMissing = -1;

  // Takes the first of these names that loads.
  OptionalLibrary(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    }
  }

  // Without the function's type, the arguments must have exactly the types of its parameters.
  template <class Function = void, class... Arguments>
  int call(const char* function, Arguments... arguments) const {  // NOLINT(*-nodiscard)
    void* symbol = handle_ != nullptr ? dlsym(handle_, function) : nullptr;
    using Type = std::conditional_t<std::is_void_v<Function>, int(Arguments...), Function>;
    return symbol != nullptr ? reinterpret_cast<Type*>(symbol)(arguments...) : kMissing;
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace gemmlab
