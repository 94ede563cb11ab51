// As much of cuBLAS and rocBLAS as the preload's tests need. Enums are ints.
#pragma once

#include <cstdint>

struct MockHandle {
  int math_mode = 0, pointer_mode = 0;
};

extern "C" {
int cublasDgemm_v2(MockHandle*, int, int, int, int, int, const double*, const double*, int,
                   const double*, int, const double*, double*, int);
int cublasSgemm_v2_64(MockHandle*, int, int, std::int64_t, std::int64_t, std::int64_t, const float*,
                      const float*, std::int64_t, const float*, std::int64_t, const float*, float*,
                      std::int64_t);
int cublasGemmEx(MockHandle*, int, int, int, int, int, const void*, const void*, int, int,
                 const void*, int, int, const void*, void*, int, int, int, int);
int cublasDgemmStridedBatched(MockHandle*, int, int, int, int, int, const double*, const double*,
                              int, long long, const double*, int, long long, const double*, double*,
                              int, long long, int);
int cublasDgemmBatched(MockHandle*, int, int, int, int, int, const double*, const double* const*,
                       int, const double* const*, int, const double*, double* const*, int, int);
int cublasZgemm_v2(MockHandle*, int, int, int, int, int, const void*, const void*, int, const void*,
                   int, const void*, void*, int);
int rocblas_dgemm(MockHandle*, int, int, int, int, int, const double*, const double*, int,
                  const double*, int, const double*, double*, int);
}
