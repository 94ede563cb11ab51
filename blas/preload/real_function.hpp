// Finds the vendor's own functions, which the preload's hide.
#pragma once

namespace gemmlab::blas {

// The function that code at `caller` would have reached without us, or null. `library` is how the
// vendor's file name starts. The texts must be literals.
void* real_function(const char* name, const char* library, const void* caller);

bool is_code_of(const char* library, const void* address);

}  // namespace gemmlab::blas
