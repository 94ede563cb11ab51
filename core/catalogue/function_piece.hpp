// Makes a piece of a user's __global__ function, or of a host function that launches some.
#pragma once

#include "catalogue/piece.hpp"

namespace gemmlab {

// For a template whose arguments are not known, returns the reason in place of a piece.
std::variant<Piece, std::string> piece_for(const Declaration& function, const GpuSource& source,
                                           const Wishes& wishes);

}  // namespace gemmlab
