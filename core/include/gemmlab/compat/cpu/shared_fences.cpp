// Linked last into a watched module. These lie before and after all of its shared arrays, so the
// first and the last of those have gaps on both sides too.
#include "watched.hpp"

extern "C" {
[[gnu::visibility("default")]] alignas(GEMMLAB_SHARED_SPACING_) __thread char gemmlab_fence_below =
    1;  // a variable with a value is placed before those without
[[gnu::visibility("default")]] alignas(
    GEMMLAB_SHARED_SPACING_) __thread char gemmlab_fence_above[GEMMLAB_SHARED_SPACING_];
}
