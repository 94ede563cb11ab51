#pragma once

#include <string>

namespace gemmlab {

// Device::check_matrix_instruction, for every backend that compiles HIP source.
std::string check_matrix_instruction_of(const std::string& arch);

}  // namespace gemmlab
