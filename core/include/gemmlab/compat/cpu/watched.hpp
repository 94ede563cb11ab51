// For the build in which each access is watched. compile/rewrite.cpp writes the uses of these.
#pragma once

#include <type_traits>

// Each shared array starts at a multiple of this, so an overrun lands in a gap.
#define GEMMLAB_SHARED_SPACING_ 131072

// For a function that touches no memory of the kernel's, where the checks would only cost time.
#define GEMMLAB_UNWATCHED_ __attribute__((no_sanitize("thread", "alignment")))

namespace gemmlab::cpu {

// With this, a finding can give an index as the source would.
struct SharedShape {
  unsigned element_bytes;
  unsigned extents[4];  // the first is 0 for dynamic shared memory
};

template <class Array>
inline constexpr SharedShape kShapeOf{sizeof(std::remove_all_extents_t<Array>),
                                      {std::extent_v<Array, 0>, std::extent_v<Array, 1>,
                                       std::extent_v<Array, 2>, std::extent_v<Array, 3>}};
template <class Row>
inline constexpr SharedShape kShapeOf<Row* const> = kShapeOf<Row[]>;

__attribute__((visibility("default"))) void watch_launch_bounds(long most_threads,
                                                                long fewest_blocks = 0,
                                                                long most_in_cluster = 0);

}  // namespace gemmlab::cpu
