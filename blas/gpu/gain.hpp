// Whether a call is worth taking from the vendor's library.
#pragma once

#include "../../variants/gemm/models/vendor.hpp"
#include "../call.hpp"
#include "route.hpp"

namespace gemmlab::blas {

inline constexpr const char* kNoGain = "no gain is expected";

// Returns the route for a batch of `count` products, or one that says why there is none. It must
// gain on usual data, and lose little on the data that suit it least.
template <class T>
Route gainful_route_for(RouteKey key, std::int64_t count) {
  Lending lending(key);  // first, so that the card has only the stream's multiprocessors
  const models::Card card = models::Card::current();
  if (is_for_batch(key)) {
    Route route = route_for<T>(key);
    const bool is_fast_card = automatic::has_hopper_kernels<float>(device_arch(), card);
    // Large matrices get matmul_batched only as a last resort.
    const bool has_suited_kernel =
        route.name == "matmul_hopper" || automatic::suits_batched_kernel<T>(key.planned.shape());
    if (!is_fast_card || !has_suited_kernel || !Call{key.planned}.is_gainful_batch())
      route.refusal = kNoGain;
    return route;
  }
  const bool is_misaligned = key.is_misaligned[0] || key.is_misaligned[1];
  const LayoutShape shape = key.planned.shape();
  const double vendors = models::least_vendor_cycles<T>(shape, card, count, is_misaligned) /
                         static_cast<double>(count);
  const double least_share =
      kIsComplex<T> ? models::kLeastShareIfComplex : models::kLeastShareOfVendor;
  const auto gains = [&](const automatic::Candidate& ours) {
    return ours.cycles < vendors && ours.worst_cycles * least_share < vendors;
  };
  // Ranking the kernels takes a fraction of the time that setting one up does.
  for (const automatic::Candidate& candidate :
       automatic::ranking<T>(shape, key.is_native, device_arch(), card)) {
    if (!gains(candidate)) continue;
    key.is_native = key.is_native || candidate.is_native;
    if (Route route = route_for<T>(key); gains(route)) return route;
  }
  Route none;
  none.refusal = kNoGain;
  return none;
}

}  // namespace gemmlab::blas
