#pragma once

#include "backends/device.hpp"

namespace gemmlab {

// Device::check_matrix_instruction, for every backend that compiles HIP source.
MatrixCheck check_matrix_instruction_of(const std::string& arch);

}  // namespace gemmlab
