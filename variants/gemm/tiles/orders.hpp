// Compiles a kernel once for each order of A and B.
#pragma once

#include <gemmlab/gemm.hpp>

namespace tiles {

// These tags end a kernel's template arguments, so that its name in a profile shows the layout.
struct AByColumns {};
struct BByColumns {};

template <class Order, class... Orders>
inline constexpr bool kHolds = (std::is_same_v<Order, Orders> || ...);

// Calls `use` with the tags that apply to `layout`.
template <class Use>
auto with_orders(gemmlab::GemmLayout layout, const Use& use) {
  if (layout.a_by_columns)
    return layout.b_by_columns ? use(AByColumns(), BByColumns()) : use(AByColumns());
  return layout.b_by_columns ? use(BByColumns()) : use();
}

}  // namespace tiles
