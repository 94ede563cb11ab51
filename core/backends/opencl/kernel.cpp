// OpenCL C is compiled by the device's driver, once for each text in a process.
#include <sstream>

#include "backends/opencl/runtime.hpp"

namespace gemmlab::opencl {
namespace {

std::string preamble_for(const std::string& dtype, const Macros& macros) {
  static const std::map<std::string, std::string> declarations{
      {kDtypeName<double>,
       "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define F64 1\ntypedef double T;\n"},
      {kDtypeName<float>, "typedef float T;\n"},
      {kDtypeName<unsigned>, "typedef uint T;\n"}};
  if (!declarations.contains(dtype)) throw Declined("the opencl backend has no type " + dtype);
  std::string text = declarations.at(dtype);
  for (const auto& [name, value] : macros)
    text += "#define " + name + " " + std::to_string(value) + "\n";
  return text + "#line 1\n";
}

std::string first_error_of(cl_program program) {
  std::string log = text_from([&](std::size_t bytes, void* to, std::size_t* needed) {
    return clGetProgramBuildInfo(program, current_device(), CL_PROGRAM_BUILD_LOG, bytes, to,
                                 needed);
  });
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error") != std::string::npos) return line;
  }
  return log;
}

cl_program program_for(const std::string& text) {
  static auto& programs = *new std::map<std::pair<cl_device_id, std::string>, Owned<cl_program>>;
  Owned<cl_program>& kept = programs[{current_device(), text}];
  if (kept) return kept.get();
  const char* start = text.c_str();
  const auto make = [&](cl_int* status) {
    return clCreateProgramWithSource(current_context(), 1, &start, nullptr, status);
  };
  const Owned<cl_program> program = created("clCreateProgramWithSource", make, clReleaseProgram);
  if (clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error("its OpenCL C does not compile: " + first_error_of(program.get()));
  return (kept = program).get();
}

}  // namespace

Owned<cl_kernel> compile_kernel(const std::string& text, const char* name) {
  cl_program program = program_for(text);
  const auto make = [&](cl_int* status) { return clCreateKernel(program, name, status); };
  return created("clCreateKernel", make, clReleaseKernel);
}

Kernel::Kernel(const std::string& source, const char* name, const std::string& dtype,
               Range group_size, const Macros& macros)
    : group_size_(group_size) {
  const auto most = device_value<std::size_t>(current_device(), CL_DEVICE_MAX_WORK_GROUP_SIZE);
  if (group_size[0] * group_size[1] > most)
    throw Declined("this device's work-groups hold at most " + std::to_string(most) + " items");
  kernel_ = compile_kernel(preamble_for(dtype, macros) + source, name);
}

void Kernel::set_bytes(cl_uint index, const void* value, std::size_t bytes) const {
  check(clSetKernelArg(kernel_.get(), index, bytes, value), "setting an argument");
}

void Kernel::enqueue(cl_command_queue queue, Range groups) const {
  const Range items{groups[0] * group_size_[0], groups[1] * group_size_[1]};
  check(clEnqueueNDRangeKernel(queue, kernel_.get(), items.size(), nullptr, items.data(),
                               group_size_.data(), 0, nullptr, nullptr),
        "the launch");
}

}  // namespace gemmlab::opencl
