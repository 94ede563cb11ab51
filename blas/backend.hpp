// Between the libraries that programs use and the module that has one platform's kernels. Those
// libraries link no GPU runtime. Each side has its own C++ library, so only plain data pass.
#pragma once

#include <cstddef>
#include <string>

#include "call.hpp"

namespace gemmlab::blas {

struct Policy {
  enum class Takes : std::uint8_t {
    kEveryCall,       // there is nothing else to run it
    kUsualCalls,      // not while the stream is being captured, nor when memory is short
    kThoseWithAGain,  // of those, the ones that the model says beat the vendor's library
  };

  Takes takes = Takes::kEveryCall;
  bool is_native = false;
  std::size_t workspace_bytes = 0;  // at most, for one call
};

struct Answer {
  enum class Kind : std::uint8_t { kDone, kDeclined, kLaunchFailed };

  // The text is the kernel's name, or the cause.
  Answer(Kind its_kind, std::string_view message) : kind(its_kind) {
    message.copy(text, sizeof text - 1);
  }

  Kind kind;  // C is unchanged if it is declined
  char text[250] = {};
};

inline constexpr const char* kOtherTypes = "the types are not ours";

// Returns multiply(T()), if the call is in a type T that the library has.
template <class Multiply>
Answer in_type_of(const Call& call, Multiply multiply) {
  return call.product.a.type.visit_any([&]<class T>(T element) {
    if constexpr (has_routine_for(ElementType::of<T>())) {
      return multiply(element);
    } else {
      return Answer(Answer::Kind::kDeclined, kOtherTypes);
    }
  });
}

struct Backend {
  const char* name;
  bool (*has_device)() noexcept;
  // Does now, for the current device, the set-up that a first call would have to wait for.
  void (*prepare)(const Policy& policy) noexcept;
  // The call has good arguments, and changes something.
  Answer (*multiply)(const Call& call, const Policy& policy) noexcept;
  // Frees the workspace that no product is using. With `waits`, those of the current device end
  // first.
  void (*release_workspace)(bool waits) noexcept;
};

struct LoadedBackend {
  const Backend* backend = nullptr;
  std::string obstacle = {};  // if there is none
};

// It is only given if it has a device.
LoadedBackend load_backend(const std::string& name);

}  // namespace gemmlab::blas

// The one symbol of a module.
extern "C" __attribute__((visibility("default"))) const gemmlab::blas::Backend*
gemmlab_blas_module();
