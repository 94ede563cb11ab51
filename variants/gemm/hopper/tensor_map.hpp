// Describes an operand to TMA.
#pragma once

#include "../tiles/nvidia/swizzled_stage.hpp"
#include "driver_function.hpp"

namespace hopper {

// The matrices of a batch. The stride counts elements, and is 0 if they are all the same one.
struct Repeats {
  int count;
  std::int64_t stride;
};

// A box is the rectangle that one copy moves. It is as wide as a tiles::Square, and arrives with
// the same swizzle. The pitch and the stride must be multiples of 16 bytes.
template <class T>
CUtensorMap map_with_boxes_of(const tiles::Lines<T>& lines, Repeats repeats, int box_rows) {
  static const auto encode =
      driver_function<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled");
  constexpr cuuint32_t kSide = tiles::Square<T>::kSide;
  // TMA only moves the values, so any type of their size serves.
  constexpr auto kType = std::get<std::countr_zero(sizeof(T))>(std::array<CUtensorMapDataType, 4>{
      CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16,
      CU_TENSOR_MAP_DATA_TYPE_FLOAT32, CU_TENSOR_MAP_DATA_TYPE_FLOAT64});
  static_assert(kSide * sizeof(T) == 128 || kSide * sizeof(T) == 64, "there is no such swizzle");
  cuuint64_t sizes[] = {static_cast<cuuint64_t>(lines.count), static_cast<cuuint64_t>(lines.length),
                        static_cast<cuuint64_t>(repeats.count)};
  if (lines.k_is_inner) std::swap(sizes[0], sizes[1]);
  const cuuint64_t bytes_apart[] = {lines.pitch * sizeof(T), repeats.stride * sizeof(T)};
  const cuuint32_t box[] = {kSide, static_cast<cuuint32_t>(box_rows), 1};
  const cuuint32_t steps[] = {1, 1, 1};
  CUtensorMap map{};
  if (encode(
          &map, kType, 3, const_cast<T*>(lines.values), sizes, bytes_apart, box, steps,
          CU_TENSOR_MAP_INTERLEAVE_NONE,
          kSide * sizeof(T) == 128 ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_64B,
          sizeof(T) <= 2 ? CU_TENSOR_MAP_L2_PROMOTION_L2_128B : CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
          CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    throw std::runtime_error("the driver could not describe a matrix to TMA");
  }
  return map;
}

// Makes a map with the boxes that copy_squares in fp64/producer.hpp expects.
template <class T>
CUtensorMap map_of(const tiles::Lines<T>& lines, Repeats repeats, int tile_lines) {
  return map_with_boxes_of(lines, repeats, lines.k_is_inner ? tile_lines : tiles::Square<T>::kSide);
}

template <class T>
CUtensorMap map_of_c(const gemmlab::FullGemm<T>& g, int box_rows) {
  return map_with_boxes_of(tiles::Lines<T>{g.c, g.m, g.n, g.ldc, true}, {g.batch_count, g.stride_c},
                           box_rows);
}

}  // namespace hopper
