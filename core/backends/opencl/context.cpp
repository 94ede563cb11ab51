// The current device, and OpenCL's errors.
#include "backends/opencl/runtime.hpp"

namespace gemmlab::opencl {
namespace {

cl_device_id selected = nullptr;

const char* meaning_of(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      return " (not enough memory)";
    case CL_OUT_OF_RESOURCES:
      return " (out of resources, or a kernel has faulted)";
    case CL_INVALID_COMMAND_QUEUE:
      return " (the queue is lost, as after a kernel's fault)";
    case CL_INVALID_KERNEL_NAME:
      return " (the source has no kernel of that name)";
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_KERNEL_ARGS:
      return " (the arguments do not match the kernel's parameters)";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
      return " (the work-group is too large)";
    default:
      return "";
  }
}

}  // namespace

void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  throw std::runtime_error(std::string(action) + " failed: OpenCL error " + std::to_string(status) +
                           meaning_of(status));
}

void select_device(cl_device_id device) { selected = device; }
cl_device_id current_device() { return selected; }

cl_context current_context() {
  // Never released, since the driver may be gone by the time that statics are.
  static auto& contexts = *new std::map<cl_device_id, cl_context>;
  cl_context& context = contexts[selected];
  cl_int status = CL_SUCCESS;
  if (context == nullptr)
    context = clCreateContext(nullptr, 1, &selected, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  return context;
}

}  // namespace gemmlab::opencl
