// Whole numbers of tiles, for factories and kernels.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define GEMMLAB_EVERYWHERE_ __host__ __device__
#else
#define GEMMLAB_EVERYWHERE_
#endif

namespace gemmlab {

template <class Integer, class Divisor>
GEMMLAB_EVERYWHERE_ constexpr Integer ceil_div(Integer value, Divisor divisor) {
  const auto by = static_cast<Integer>(divisor);
  return value / by + (value % by != 0 ? 1 : 0);
}

template <class Integer, class Divisor>
GEMMLAB_EVERYWHERE_ constexpr Integer round_up(Integer value, Divisor divisor) {
  return ceil_div(value, divisor) * static_cast<Integer>(divisor);
}

}  // namespace gemmlab
