#include <stdexcept>

#include "errors.hpp"

void require_launched(const char* what) {
  if (cudaGetLastError() != cudaSuccess) throw std::runtime_error(what);
}
