// Builds the kernels, launchers and calls of one file: in one compilation if that works, and
// otherwise with less and less of the file.
#pragma once

#include "catalogue/piece.hpp"

namespace gemmlab {

struct BuiltPieces {
  std::vector<Kernel> kernels;  // with those that this backend cannot build
  Strings refusals;
};

// Throws InputError, with the compiler's log, for a mistake in one of the pieces.
BuiltPieces build_pieces(const std::shared_ptr<const GpuSource>& source, std::vector<Piece> pieces,
                         const Loading& loading);

}  // namespace gemmlab
