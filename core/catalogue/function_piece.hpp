// Makes a piece of a user's __global__ function, or of a host function that launches some.
#pragma once

#include "catalogue/piece.hpp"

namespace gemmlab {

// Returns why not, in place of a piece, for a template whose arguments are not known.
std::variant<Piece, std::string> piece_for(const Declaration& function, const GpuSource& source,
                                           const Wishes& wishes);

}  // namespace gemmlab
