// The one header that an OpenCL variant needs. Such a file is C++, with its kernel in a string.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <gemmlab/operands.hpp>
#include <gemmlab/registration.hpp>
#include <gemmlab/rounding.hpp>

namespace gemmlab::opencl {

template <class Operands>
using Launch = BasicLaunch<Operands, cl_command_queue>;
template <class Operands>
using Variant = BasicVariant<Operands, cl_command_queue>;

GEMMLAB_EXPORT void check(cl_int status, const char* action = "an OpenCL call");

// The operands' pointers cannot be followed on the host. This is the buffer that starts at one.
GEMMLAB_EXPORT cl_mem buffer_at(const void* operand);
// Device memory for a launch to capture, as such a pointer. The case is skipped if it does not fit.
GEMMLAB_EXPORT std::shared_ptr<std::byte> allocate(std::size_t bytes);

using Macros = std::map<std::string, int>;
using Range = std::array<std::size_t, 2>;

class GEMMLAB_EXPORT Kernel {
 public:
  // In `source`, T is the type that `dtype` names (uint for i32), and `macros` are defined.
  // Declines if the device cannot run work-groups of `group_size`.
  Kernel(const std::string& source, const char* name, const std::string& dtype, Range group_size,
         const Macros& macros = {});

  // Pointers among the arguments become buffers.
  template <class... Arguments>
  void launch(cl_command_queue queue, Range groups, const Arguments&... arguments) const {
    cl_uint index = 0;
    (set(index++, arguments), ...);
    enqueue(queue, groups);
  }

 private:
  template <class T>
  void set(cl_uint index, const T& value) const {
    if constexpr (std::is_pointer_v<T>) {
      const std::array buffer{buffer_at(value)};
      set_bytes(index, static_cast<const void*>(buffer.data()), sizeof buffer);
    } else {
      set_bytes(index, &value, sizeof value);
    }
  }
  void set_bytes(cl_uint index, const void* value, std::size_t bytes) const;
  void enqueue(cl_command_queue queue, Range groups) const;

  std::shared_ptr<std::remove_pointer_t<cl_kernel>> kernel_;
  Range group_size_;
};

}  // namespace gemmlab::opencl
