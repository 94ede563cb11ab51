// What to tell a user whose own kernel has failed, where the fault may lie in how it was called.
#pragma once

#include "model/case.hpp"
#include "model/outcome.hpp"

namespace gemmlab {

// Returns the failure with that advice in its reason. If the launch was guessed and the kernel's
// own launcher is run too, the failure becomes a skip.
Outcome with_advice(Outcome failure, const Task& task, const Setup& setup);

}  // namespace gemmlab
