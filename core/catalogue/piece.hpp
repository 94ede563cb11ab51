// A piece is a kernel, a launcher or a call from a user's file, before it is built.
#pragma once

#include "catalogue/element_choice.hpp"

namespace gemmlab {

struct Piece {
  Kernel kernel;  // without its type, its module and its limits
  Reach reach;
  ElementTypes types;             // each is built
  ElementTypes other_types = {};  // if none of those compiles, the first of these that does
  // How its code spells an element type. The second argument is a value of `c_dtype`.
  std::function<TypeNames(ElementType, const std::string&)> names_for = {};
  // The C++ that registers it under the name `entry`. Its own names are made from `id`.
  std::function<std::string(const std::string& entry, const std::string& id, const ParamValues&,
                            const TypeNames&)>
      registration = {};
  // Completes the kernel from what its module says, or returns why it cannot run.
  std::function<std::string(Kernel&)> complete = {};
  // The piece may fail to compile, because the user did not ask for it by name or in this type.
  bool is_optional = false;
  bool reports_refusal = true;  // false for a helper, which nobody expects to run
};

// Fills in what kernels, launchers and calls have in common. The piece's parameters are `defaults`,
// the swept ones that the file reads as macros, and those that `takes` accepts.
Piece make_piece(const std::string& name, Reach reach, ParamValues defaults,
                 const GpuSource& source, const Wishes& wishes,
                 const std::function<bool(const std::string&)>& takes);
// Wraps `text` so that macros of these names are undefined inside it and restored after it.
std::string without_macros(const Words& names, const std::string& text);
// Puts `text` in the function's namespaces. Its `expanded` words have been preprocessed already, so
// the file's macros must not change them.
std::string beside_function(const Declaration& function, std::string text, Words expanded);
// Sets the bindings that say how it is timed.
void choose_timing(Kernel& kernel, const Reach& reach, bool uses_our_stream);

}  // namespace gemmlab
