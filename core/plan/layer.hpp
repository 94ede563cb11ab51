// Settings as they were typed, before any of them is understood. A config file, its
// `without_gpu` part and the flags each make one layer.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/values.hpp"

namespace gemmlab {

// A variant's parameter has the key "params.NAME".
using Layer = std::map<std::string, Items>;

inline constexpr std::string_view kParamPrefix = "params.";

struct Layers {
  Layer file, without_gpu, flags;
  // Each is a sweep of its own, with the file's other keys as its defaults.
  std::vector<Layer> cases;
  std::vector<std::string> kernel_files, plugins;
};

}  // namespace gemmlab
