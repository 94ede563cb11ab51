// The variables that steer the libraries. Each throws std::invalid_argument for a bad value.
#pragma once

#include <initializer_list>

#include "backend.hpp"

namespace gemmlab::blas {

// Empty if it is not set.
std::string text_in(const char* variable);
// The first of the choices, if it is not set.
std::string choice_in(const char* variable, std::initializer_list<const char*> choices);
bool is_switched_on(const char* variable);

Policy policy_from_environment();

}  // namespace gemmlab::blas
