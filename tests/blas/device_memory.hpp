// The runtime behind the library's backend. It is found by name, so that one program tests them
// all.
#pragma once

#include <dlfcn.h>
#include <gemmlab_blas.h>

#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace gemmlab {

inline std::string blas_backend() {
  const char* name = gemmlab_backend();
  return name != nullptr ? name : "";
}
inline bool on_gpu() { return blas_backend() == "cuda" || blas_backend() == "hip"; }

// Calls cudaNAME or hipNAME. Without a GPU it does nothing.
template <class... Arguments>
void runtime(const std::string& name, Arguments... arguments) {
  if (!on_gpu()) return;
  static void* const library =
      dlopen(blas_backend() == "cuda" ? GEMMLAB_CUDA_RUNTIME : GEMMLAB_HIP_RUNTIME, RTLD_NOW);
  void* function = dlsym(library, (blas_backend() + name).c_str());
  if (function == nullptr || reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) != 0)
    throw std::runtime_error(name + " failed");
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : host_(values), start_(host_.data()) {
    runtime("Malloc", &start_, bytes());
    runtime("Memcpy", start_, host_.data(), bytes(), kAnyDirection);
    runtime("StreamSynchronize", nullptr);  // a copy may return before it has landed
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() noexcept(false) { runtime("Free", start_); }

  [[nodiscard]] T* start() const { return start_; }
  const std::vector<T>& fetch(void* stream) {
    runtime("StreamSynchronize", stream);
    runtime("Memcpy", host_.data(), start_, bytes(), kAnyDirection);
    return host_;
  }

 private:
  static constexpr int kAnyDirection = 4;

  [[nodiscard]] std::size_t bytes() const { return host_.size() * sizeof(T); }

  std::vector<T> host_;
  T* start_;
};

}  // namespace gemmlab
