// What to tell a user whose own kernel has failed, where the fault may lie in how it was called.
#pragma once

#include "model/case.hpp"
#include "model/outcome.hpp"

namespace gemmlab {

// The same failure, with that advice in its reason. A failed guess at a launch is only skipped if
// the kernel's own launcher is judged too.
Outcome with_advice(Outcome failure, const Task& task, const Setup& setup);

}  // namespace gemmlab
