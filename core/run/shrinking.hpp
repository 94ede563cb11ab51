// The search for a small case that still fails.
#pragma once

#include <functional>

#include "model/case.hpp"
#include "model/outcome.hpp"

namespace gemmlab {

// Whether the other failure has the same cause, and no crash or bad access at a new place.
bool is_same_fault(const Outcome& known, const Outcome& other);

// Returns the simplest task that it finds for which `fails` holds, asking at most `most_attempts`
// times.
Task shrink(Task failing, const Setup& setup, const std::function<bool(const Task&)>& fails,
            int most_attempts);

}  // namespace gemmlab
