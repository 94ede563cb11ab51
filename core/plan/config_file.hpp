#pragma once

#include <string>

#include "plan/layer.hpp"

namespace gemmlab {

// Fills the `file` and `without_gpu` layers. Errors start with "name:line".
Layers parse_config(const std::string& text, const std::string& name);
Layers read_config_file(const std::string& path);

}  // namespace gemmlab
