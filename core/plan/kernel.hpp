// A kernel that a run can choose, shipped or a user's, and its cases.
#pragma once

#include <functional>

#include "compile/compiler.hpp"
#include "plan/config.hpp"
#include "worker/messages.hpp"

namespace gemmlab {

inline constexpr const char* kBaseline = "vendor";

// Given beside the parameters, to build a kernel for another shape than its `built_for`.
inline constexpr std::array<const char*, 3> kShapeValues{"m_", "n_", "k_"};

struct Kernel {
  Offer offer;
  std::string file = {};  // as given to --kernel; empty for a shipped one
  bool plain = false;     // a bare __global__ function, whose geometry the runner decides
  // Gives the module that runs it with these parameters or, for an architecture, its machine code.
  std::function<BuiltModule(const ParamValues&, const std::string& device_arch)> build = {};
  bool from_plugin = false;
};

inline bool is_users(const Kernel& kernel) { return !kernel.file.empty(); }

// Every combination of the parameters that the kernel declares. Throws if there are too many.
std::vector<ParamValues> combinations(const Kernel& kernel, const Config& config,
                                      bool every_built_value = false);

// "block=16 tile=32"
std::string describe(const ParamValues& params);

}  // namespace gemmlab
