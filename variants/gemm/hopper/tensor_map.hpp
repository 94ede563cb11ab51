// Describes an FP64 matrix to the copy engine (TMA).
#pragma once

#include <cuda.h>

#include <gemmlab/runtime.hpp>

namespace hopper {

// Boxes are `box_rows` lines of 16 values, swizzled as tiles::SwizzledStage wants them. The pitch
// must be even, since the engine takes rows only at multiples of 16 bytes.
inline CUtensorMap map_of(const double* matrix, int rows, int columns, std::int64_t pitch,
                          int box_rows) {
  // Through the runtime, so that the module loads where there is no driver.
  static const auto encode = [] {
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    gemmlab::check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000,
                                                    cudaEnableDefault, nullptr));
#else
    gemmlab::check(
        cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault, nullptr));
#endif
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
  }();
  const cuuint64_t sizes[] = {static_cast<cuuint64_t>(columns), static_cast<cuuint64_t>(rows)};
  const cuuint64_t row_bytes = pitch * sizeof(double);
  const cuuint32_t box[] = {16, static_cast<cuuint32_t>(box_rows)};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  if (encode == nullptr ||
      encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT64, 2, const_cast<double*>(matrix), sizes,
             &row_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
             CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    throw std::runtime_error("the driver could not describe a matrix to the copy engine");
  }
  return map;
}

}  // namespace hopper
