// What the hooks of cuBLAS and of cuBLASLt share. The numbers are those of cublas_api.h and
// library_types.h, so no toolkit is needed to build.
#pragma once

#include "intercept.hpp"

namespace gemmlab::blas::cublas {

inline constexpr int kExecutionFailed = 13;
inline constexpr int kDefaultAlgorithm = -1;

std::optional<ElementType> type_named(int type);
Types types_of(int a, int b, int c, int compute, int algorithm);
Switches switches_for(ElementType part);

}  // namespace gemmlab::blas::cublas
