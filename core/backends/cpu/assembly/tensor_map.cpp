// The driver's function that makes a tensor map, with the driver's limits.
#include "backends/cpu/assembly/tensor_map.hpp"

#include <gemmlab/compat/cpu/driver_api.hpp>

#include "backends/cpu/runtime.hpp"

inline namespace gemmlab_cpu_api {

CUresult cuTensorMapEncodeTiled(CUtensorMap* encoded, CUtensorMapDataType type,
                                cuuint32_t dimensions, void* start, const cuuint64_t* sizes,
                                const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion /*promotion*/,
                                CUtensorMapFloatOOBfill fill) {
  using gemmlab::cpu::TensorMap;
  static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap));
  constexpr std::array kTypes{"u8",  "u16", "u32",  "s32", "u64", "s64", "f16",
                              "f32", "f64", "bf16", "f32", "f32", "f32"};
  if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) return CUDA_ERROR_NOT_SUPPORTED;
  if (dimensions < 1 || dimensions > TensorMap::kMostDimensions || type >= kTypes.size() ||
      swizzle > CU_TENSOR_MAP_SWIZZLE_128B)
    return CUDA_ERROR_INVALID_VALUE;
  TensorMap map{};
  map.start = reinterpret_cast<std::uintptr_t>(start);
  map.dimensions = dimensions;
  map.swizzle_span = 16 << swizzle;
  map.fills_with_nan = fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  map.format = gemmlab::cpu::Format::named(kTypes.at(type)).value_or(map.format);
  map.mark = TensorMap::kMark;
  const std::size_t row_bytes = std::size_t{box[0]} * map.format.bytes();
  bool is_valid = map.start % 16 == 0 && row_bytes % 16 == 0 &&
                  (map.format.is_real() || !map.fills_with_nan) &&
                  (swizzle == CU_TENSOR_MAP_SWIZZLE_NONE || row_bytes <= map.swizzle_span);
  for (unsigned i = 0; i < dimensions; ++i) {
    is_valid = is_valid && sizes[i] - 1 <= UINT32_MAX && box[i] - 1 < 256 && steps[i] - 1 < 8 &&
               (i == 0 || (strides[i - 1] % 16 == 0 && strides[i - 1] >> 40 == 0));
    map.strides.at(i) = i == 0 ? map.format.bytes() : strides[i - 1];
    map.last_indices.at(i) = sizes[i] - 1;
    map.box.at(i) = box[i];
    map.steps.at(i) = i == 0 ? 1 : steps[i];
  }
  if (!is_valid) return CUDA_ERROR_INVALID_VALUE;
  *encoded = {};
  std::memcpy(encoded, &map, sizeof map);
  return CUDA_SUCCESS;
}

}  // namespace gemmlab_cpu_api
