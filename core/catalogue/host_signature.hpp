// How a user's host function is called. It may be C, which cannot report the kinds of its
// parameters, so they are read from the text. The compiler then checks them.
#pragma once

#include <gemmlab/elements.hpp>
#include "catalogue/signature.hpp"
#include "compile/outline.hpp"

namespace gemmlab {

struct HostCall {
  ElementType type;
  // In C, with `gemmlab_` for the GemmlabHostCall.
  std::string locals = {};
  Strings values = {};
  Invocation invocation = {};
  std::set<Argument> arguments = {};
  Limits limits = {};
  bool is_told_layout = false;      // by BLAS's arguments for transposes
  bool needs_c_by_columns = false;  // as Fortran's BLAS does
};

// Returns nothing if the function takes no known list of arguments.
std::optional<HostCall> host_call_for(const Declaration& function, const Outline& outline);

}  // namespace gemmlab
