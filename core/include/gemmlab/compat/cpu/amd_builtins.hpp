// The built-ins of AMD's compiler that kernels for matrix products use.
#pragma once

#include <gemmlab/float8.hpp>

#include <cmath>

#include "assembly.hpp"
#include "ext_vector.hpp"
#include "wave.hpp"

namespace gemmlab::cpu {

struct MfmaOperands {
  const void *a, *b;
  void* sums;
  int input_bytes, sum_bytes;
  int cbsz, abid, blgp;  // which make lanes share their operands
};

GEMMLAB_CPU_API void run_mfma(const char* name, const MfmaOperands& operands);

struct BufferResource {
  std::uint64_t start;  // in its low 48 bits
  std::uint32_t bytes, flags;
};

// These three also serve declarations that name one of LLVM's llvm.amdgcn.raw.buffer intrinsics.
template <class T, class Resource>
T buffer_load(const Resource& buffer, int offset, int common_offset, int /*hints*/) {
  constexpr std::size_t kBytes = sizeof(T);
  return result_of<T>(kBytes == 1   ? "buffer_load_byte %0, %1, %2, %3 offen"
                      : kBytes == 2 ? "buffer_load_short %0, %1, %2, %3 offen"
                      : kBytes == 4 ? "buffer_load_dword %0, %1, %2, %3 offen"
                      : kBytes == 8 ? "buffer_load_dwordx2 %0, %1, %2, %3 offen"
                                    : "buffer_load_dwordx4 %0, %1, %2, %3 offen",
                      offset, buffer, common_offset);
}

template <class T, class Resource>
void buffer_store(const T& value, const Resource& buffer, int offset, int common_offset,
                  int /*hints*/) {
  struct {
    T value;
  } const whole{value};
  constexpr std::size_t kBytes = sizeof(T);
  execute(kBytes == 1   ? "buffer_store_byte %0, %1, %2, %3 offen"
          : kBytes == 2 ? "buffer_store_short %0, %1, %2, %3 offen"
          : kBytes == 4 ? "buffer_store_dword %0, %1, %2, %3 offen"
          : kBytes == 8 ? "buffer_store_dwordx2 %0, %1, %2, %3 offen"
                        : "buffer_store_dwordx4 %0, %1, %2, %3 offen",
          whole, offset, buffer, common_offset);
}

template <class Resource, class Pointer>
void buffer_load_to_lds(const Resource& buffer, Pointer lds, int bytes, int offset,
                        int common_offset, int fixed_offset, int /*hints*/) {
  execute("v_readfirstlane_b32 m0, %0", lds);
  execute(bytes == 4    ? "buffer_load_dword %0, %1, %2 offen offset:%3 lds"
          : bytes == 16 ? "buffer_load_dwordx4 %0, %1, %2 offen offset:%3 lds"
                        : "buffer_load_to_lds_of_this_size",
          offset, buffer, common_offset, fixed_offset);
}

}  // namespace gemmlab::cpu

#define GEMMLAB_MFMA_(name, Input)                                                               \
  template <class Sums>                                                                          \
  Sums __builtin_amdgcn_mfma_##name(Input a, Input b, Sums sums, int cbsz, int abid, int blgp) { \
    gemmlab::cpu::run_mfma(#name, {&a, &b, &sums, sizeof a, sizeof sums, cbsz, abid, blgp});     \
    return sums;                                                                                 \
  }
#define GEMMLAB_MFMA_OF_BYTES_(shape)        \
  GEMMLAB_MFMA_(i32_##shape##_i8, long)      \
  GEMMLAB_MFMA_(f32_##shape##_fp8_fp8, long) \
  GEMMLAB_MFMA_(f32_##shape##_fp8_bf8, long) \
  GEMMLAB_MFMA_(f32_##shape##_bf8_fp8, long) GEMMLAB_MFMA_(f32_##shape##_bf8_bf8, long)
#define GEMMLAB_MFMA_OF_HALVES_(shape) \
  GEMMLAB_MFMA_(f32_##shape##f16, auto) GEMMLAB_MFMA_(f32_##shape##bf16_1k, auto)
#define GEMMLAB_MFMA_IN_BLOCKS_(sides)     \
  GEMMLAB_MFMA_(f32_##sides##x1f32, float) \
  GEMMLAB_MFMA_(i32_##sides##x4i8, int) GEMMLAB_MFMA_OF_HALVES_(sides##x4)
GEMMLAB_MFMA_IN_BLOCKS_(32x32)
GEMMLAB_MFMA_IN_BLOCKS_(16x16)
GEMMLAB_MFMA_IN_BLOCKS_(4x4)
GEMMLAB_MFMA_OF_HALVES_(32x32x8)
GEMMLAB_MFMA_OF_HALVES_(16x16x16)
GEMMLAB_MFMA_OF_BYTES_(32x32x16)
GEMMLAB_MFMA_OF_BYTES_(16x16x32)
GEMMLAB_MFMA_(f32_32x32x2f32, float)
GEMMLAB_MFMA_(f32_16x16x4f32, float)
GEMMLAB_MFMA_(f32_32x32x4_xf32, auto)
GEMMLAB_MFMA_(f32_16x16x8_xf32, auto)
GEMMLAB_MFMA_(f64_16x16x4f64, double)
GEMMLAB_MFMA_(f64_4x4x4f64, double)
GEMMLAB_MFMA_(i32_32x32x8i8, int)
GEMMLAB_MFMA_(i32_16x16x16i8, int)
#undef GEMMLAB_MFMA_
#undef GEMMLAB_MFMA_OF_BYTES_
#undef GEMMLAB_MFMA_OF_HALVES_
#undef GEMMLAB_MFMA_IN_BLOCKS_

inline void __builtin_amdgcn_sched_barrier(int /*mask*/) {}
inline void __builtin_amdgcn_sched_group_barrier(int /*mask*/, int /*size*/, int /*group*/) {}
inline void __builtin_amdgcn_iglp_opt(int /*strategy*/) {}
inline void __builtin_amdgcn_s_setprio(int /*priority*/) {}
inline void __builtin_amdgcn_s_sleep(int /*cycles*/) {}
inline void __builtin_amdgcn_s_barrier() { gemmlab::cpu::execute("s_barrier"); }
inline void __builtin_amdgcn_s_waitcnt(int counts) {
  gemmlab::cpu::execute("s_waitcnt %0", counts);
}
inline void __builtin_amdgcn_wave_barrier() { __syncwarp(gemmlab::cpu::kArrivingLanes); }
inline void __builtin_amdgcn_fence(int /*order*/, const char* /*scope*/, auto... /*spaces*/) {
  __threadfence();
}

inline int __builtin_amdgcn_readfirstlane(int value) {
  return gemmlab::cpu::result_of<int>("v_readfirstlane_b32 %0, %1", value);
}
inline int __builtin_amdgcn_readlane(int value, int lane) { return __shfl(value, lane); }
inline int __builtin_amdgcn_ds_bpermute(int byte, int value) { return __shfl(value, byte / 4); }
inline std::uint64_t __builtin_amdgcn_ballot_w64(bool vote) { return __ballot(vote ? 1 : 0); }
inline unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned base) {
  return base + __builtin_popcountll(mask & __lanemask_lt());
}
inline unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned base) {
  return base + __builtin_popcountll(mask & __lanemask_lt() >> 32);
}

#define GEMMLAB_PLACE_(axis)                                                       \
  inline unsigned __builtin_amdgcn_workitem_id_##axis() { return threadIdx.axis; } \
  inline unsigned __builtin_amdgcn_workgroup_id_##axis() { return blockIdx.axis; }
GEMMLAB_PLACE_(x)
GEMMLAB_PLACE_(y)
GEMMLAB_PLACE_(z)
#undef GEMMLAB_PLACE_

// These read or write one byte, or one half, of a word. gfx942 does not saturate unless told to.
#define GEMMLAB_BYTE_CONVERSIONS_(name, T)                                                     \
  inline float __builtin_amdgcn_cvt_f32_##name(int word, int byte) {                           \
    return std::bit_cast<gemmlab::T>(static_cast<std::uint8_t>(word >> 8 * byte));             \
  }                                                                                            \
  inline auto __builtin_amdgcn_cvt_pk_f32_##name(int word, bool is_upper) {                    \
    return gemmlab::cpu::ExtVector<float, 2>{                                                  \
        __builtin_amdgcn_cvt_f32_##name(word, is_upper ? 2 : 0),                               \
        __builtin_amdgcn_cvt_f32_##name(word, is_upper ? 3 : 1)};                              \
  }                                                                                            \
  inline int __builtin_amdgcn_cvt_pk_##name##_f32(float a, float b, int word, bool is_upper) { \
    const int pair = gemmlab::T::rounded(a, false) | gemmlab::T::rounded(b, false) << 8;       \
    return is_upper ? (word & 0xFFFF) | pair << 16 : (word & ~0xFFFF) | pair;                  \
  }
GEMMLAB_BYTE_CONVERSIONS_(fp8, E4m3Fnuz)
GEMMLAB_BYTE_CONVERSIONS_(bf8, E5m2Fnuz)
#undef GEMMLAB_BYTE_CONVERSIONS_

inline float __builtin_amdgcn_rcpf(float x) { return 1 / x; }
inline float __builtin_amdgcn_sqrtf(float x) { return std::sqrt(x); }
inline float __builtin_amdgcn_rsqf(float x) { return 1 / std::sqrt(x); }
inline float __builtin_amdgcn_exp2f(float x) { return std::exp2(x); }
inline float __builtin_amdgcn_logf(float x) { return std::log2(x); }

template <class Pointer>
void __builtin_amdgcn_global_load_lds(const void* from, Pointer lds, int bytes, int offset,
                                      int /*hints*/) {
  gemmlab::cpu::execute("v_readfirstlane_b32 m0, %0", lds);
  gemmlab::cpu::execute(bytes == 4    ? "global_load_lds_dword %0, off offset:%1"
                        : bytes == 16 ? "global_load_lds_dwordx4 %0, off offset:%1"
                                      : "global_load_lds_of_this_size",
                        from, offset);
}

using __amdgpu_buffer_rsrc_t = gemmlab::cpu::BufferResource;

inline __amdgpu_buffer_rsrc_t __builtin_amdgcn_make_buffer_rsrc(const void* start, short /*stride*/,
                                                                unsigned bytes, unsigned flags) {
  return {reinterpret_cast<std::uintptr_t>(start), bytes, flags};
}

#define GEMMLAB_BUFFER_ACCESS_(bits, ...)                               \
  inline auto __builtin_amdgcn_raw_buffer_load_b##bits(auto... place) { \
    return gemmlab::cpu::buffer_load<__VA_ARGS__>(place...);            \
  }                                                                     \
  inline void __builtin_amdgcn_raw_buffer_store_b##bits(auto... all) {  \
    gemmlab::cpu::buffer_store(all...);                                 \
  }
GEMMLAB_BUFFER_ACCESS_(8, unsigned char)
GEMMLAB_BUFFER_ACCESS_(16, unsigned short)
GEMMLAB_BUFFER_ACCESS_(32, unsigned)
GEMMLAB_BUFFER_ACCESS_(64, gemmlab::cpu::ExtVector<unsigned, 2>)
GEMMLAB_BUFFER_ACCESS_(128, gemmlab::cpu::ExtVector<unsigned, 4>)
#undef GEMMLAB_BUFFER_ACCESS_

inline void __builtin_amdgcn_raw_ptr_buffer_load_lds(auto... all) {
  gemmlab::cpu::buffer_load_to_lds(all...);
}
