// In place of rocBLAS, where there is none: a handle that can be passed around, and no products.
#pragma once

#include <hip/hip_runtime.h>

using rocblas_handle = struct _rocblas_handle*;
enum rocblas_status { rocblas_status_success };

inline rocblas_status rocblas_create_handle(rocblas_handle* handle) {
  *handle = nullptr;
  return rocblas_status_success;
}
inline rocblas_status rocblas_destroy_handle(rocblas_handle /*handle*/) {
  return rocblas_status_success;
}
inline rocblas_status rocblas_set_stream(rocblas_handle /*handle*/, hipStream_t /*stream*/) {
  return rocblas_status_success;
}
