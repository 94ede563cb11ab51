// What the parts of the opencl runtime, and the backend above it, share.
#pragma once

#include <gemmlab/opencl.hpp>

namespace gemmlab::opencl {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

// Calls `make(&status)`, checks the status, and owns the result.
template <class Make, class Release>
auto created(const char* action, Make make, Release release) {
  cl_int status = CL_SUCCESS;
  const auto handle = make(&status);
  check(status, action);
  return Owned<std::remove_const_t<decltype(handle)>>(handle, release);
}

// For the calls that take a size, a buffer and a place for the size that they need.
template <class Query>
std::string text_from(Query query) {
  std::size_t bytes = 0;
  check(query(0, nullptr, &bytes));
  std::string text(bytes, '\0');
  check(query(bytes, text.data(), nullptr));
  return text.substr(0, text.find('\0'));
}

template <class T>
T device_value(cl_device_id device, cl_device_info what) {
  std::array<T, 1> value{};
  check(clGetDeviceInfo(device, what, sizeof value, value.data(), nullptr), "clGetDeviceInfo");
  return value[0];
}

// The device that later buffers and kernels are for.
GEMMLAB_EXPORT void select_device(cl_device_id device);
GEMMLAB_EXPORT cl_device_id current_device();
GEMMLAB_EXPORT cl_context current_context();

GEMMLAB_EXPORT Owned<cl_kernel> compile_kernel(const std::string& text, const char* name);

struct Location {
  cl_mem buffer;
  std::size_t offset;
};

// Takes any pointer into memory that `allocate` returned.
GEMMLAB_EXPORT Location locate(const void* pointer);

}  // namespace gemmlab::opencl
