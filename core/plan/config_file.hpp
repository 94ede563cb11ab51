#pragma once

#include <string>

#include "plan/layer.hpp"

namespace gemmlab {

// Errors start with "name:line".
Layers parse_config(const std::string& text, const std::string& name);
Layers read_config_file(const std::string& path);
// The keyword arguments of a call from Python, which count as flags.
void add_keys_of_call(Layers& layers, const std::string& json);

}  // namespace gemmlab
