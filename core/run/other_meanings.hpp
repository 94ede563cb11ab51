// A function does not say which side its bias lies along, what its activation is, or whether its
// batch shares an operand. If it is wrong as it was told, it may be right when told otherwise.
#pragma once

#include <functional>

#include "model/case.hpp"
#include "model/outcome.hpp"

namespace gemmlab {

// Returns the flags with which the setup gets the exact data right, or nothing. `failure` is how it
// failed on `task`, and `status_on` makes one launch.
std::string passing_flags(Task task, const Setup& setup, const Outcome& failure,
                          const std::function<Status(const Task&)>& status_on);

}  // namespace gemmlab
