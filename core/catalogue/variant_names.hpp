// The names under which users' kernels are listed.
#pragma once

#include "model/kernel.hpp"

namespace gemmlab {

// The old name stays in `entry`, because the module knows the kernel by it.
void rename(Kernel& kernel, const std::string& name);

// Drops a kernel that was chosen twice. Kernels of one name and type in several files become
// "a.cu:mm" and "b.cu:mm", and several builds of one become "mm" and "mm#2".
void make_names_unique(std::vector<Kernel>& kernels);

}  // namespace gemmlab
