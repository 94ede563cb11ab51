// The error that hipGetLastError reports, and the latest cause of each kind of error.
#include <map>
#include <utility>

#include "backends/cpu/runtime.hpp"

namespace gemmlab::cpu {
namespace {

hipError_t last_error = hipSuccess;
std::map<hipError_t, std::string> causes;

}  // namespace

hipError_t fail(hipError_t error, const std::string& cause) {
  causes[error] = cause;
  return last_error = error;
}

}  // namespace gemmlab::cpu

inline namespace gemmlab_cpu_api {

namespace cpu = gemmlab::cpu;

const char* hipGetErrorString(hipError_t error) {
  if (error == hipSuccess) return "no error";
  return cpu::causes.try_emplace(error, "error " + std::to_string(error)).first->second.c_str();
}
hipError_t hipGetLastError() { return std::exchange(cpu::last_error, hipSuccess); }
hipError_t hipPeekAtLastError() { return cpu::last_error; }

}  // namespace gemmlab_cpu_api
