// The search for a small case that still fails.
#pragma once

#include <functional>

#include "model/case.hpp"

namespace gemmlab {

// Returns the simplest task that it finds for which `fails` holds, asking at most `most_attempts`
// times.
Task shrink(Task failing, const Setup& setup, const std::function<bool(const Task&)>& fails,
            int most_attempts);

}  // namespace gemmlab
