// In place of cuBLAS, where there is none: a handle that can be passed around, and no products.
#pragma once

#include <cuda_bf16.h>  // as the real one does
#include <cuda_fp16.h>
#include <hip/hip_runtime.h>

using cublasHandle_t = struct cublasContext*;
enum cublasStatus_t { CUBLAS_STATUS_SUCCESS };

inline cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  *handle = nullptr;
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasDestroy_v2(cublasHandle_t /*handle*/) { return CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, int /*mode*/) {
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasSetStream_v2(cublasHandle_t /*handle*/, hipStream_t /*stream*/) {
  return CUBLAS_STATUS_SUCCESS;
}
