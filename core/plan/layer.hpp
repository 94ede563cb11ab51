// Keys and values as they were typed, before they are parsed. A config file, its `without_gpu` part
// and the flags each make one layer.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/kernel_spec.hpp"
#include "model/task.hpp"
#include "support/values.hpp"

namespace gemmlab {

// A variant's parameter has the key "params.NAME".
using Layer = std::map<std::string, Items>;

inline constexpr std::string_view kParamPrefix = "params.";

struct Layers {
  Layer file, without_gpu, flags;
  // Each is a sweep of its own, with the file's other keys as its defaults.
  std::vector<Layer> cases;
  std::vector<KernelSpec> kernels;
  // What the config file and the flags say about every one of `kernels`. The flags win.
  KernelSpec every_kernel, kernel_flags;
  std::vector<std::string> plugins;
  std::optional<OwnMatrices> own_matrices;  // once the files of `inputs_from` have been read
};

}  // namespace gemmlab
