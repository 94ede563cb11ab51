// The matrices that `inputs_from` names. NumPy reads them, in the user's Python.
#pragma once

#include "plan/config.hpp"
#include "support/installation.hpp"

namespace gemmlab {

// It leaves their values in `folder`.
OwnMatrices read_own_matrices(const Items& files, const std::string& python,
                              const Installation& installation,
                              const std::filesystem::path& folder);

// They decide the sizes and the data, and the type of kernels that have none. Throws InputError if
// a flag says otherwise.
void fit_to(Config& config, const OwnMatrices& own);

}  // namespace gemmlab
