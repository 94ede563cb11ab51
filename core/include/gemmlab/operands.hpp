// The operands that a launch is given. Plain data, shared by the variants and the core.
#pragma once

#include <cstdint>
#include <type_traits>

namespace gemmlab {

template <class T>
inline constexpr const char* kDtypeName = std::is_same_v<T, double>  ? "f64"
                                          : std::is_same_v<T, float> ? "f32"
                                                                     : "i32";

// Row-major: C (m x n) = alpha * A (m x k) * B (k x n) + beta * C. The pointers are aligned to
// 256 bytes, and the pitches count elements.
template <class T>
struct Gemm {
  static_assert(std::is_same_v<T, double> || std::is_same_v<T, float> || std::is_same_v<T, int>,
                "gemm comes in double, float and int");
  static constexpr const char* kProblem = "gemm";
  static constexpr const char* kDtype = kDtypeName<T>;

  int m, n, k;
  T alpha, beta;
  const T* a;
  const T* b;
  T* c;
  std::int64_t lda, ldb, ldc;
};

}  // namespace gemmlab
