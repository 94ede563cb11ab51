// The device functions on integers and their bits.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include "vectors.hpp"

namespace gemmlab::cpu {

template <class Lane>
int lane_of(unsigned word, int place) {
  return static_cast<Lane>(word >> 8 * sizeof(Lane) * place);
}

template <class Lane>
int saturated(int value) {
  return std::clamp<int>(value, std::numeric_limits<Lane>::min(), std::numeric_limits<Lane>::max());
}

// Applies `operation` to each pair of lanes, and packs the results or else adds them up.
template <class Lane, bool Adds, class Operation>
unsigned in_lanes(unsigned first, unsigned second, Operation operation) {
  unsigned all = 0;
  for (int place = 0; place < static_cast<int>(4 / sizeof(Lane)); ++place) {
    const unsigned one = operation(lane_of<Lane>(first, place), lane_of<Lane>(second, place));
    all += Adds
               ? one
               : unsigned{static_cast<std::make_unsigned_t<Lane>>(one)} << 8 * sizeof(Lane) * place;
  }
  return all;
}

template <class Word>
Word reversed(Word bits) {
  Word result = 0;
  for (int i = 0; i < std::numeric_limits<Word>::digits; ++i)
    result = result << 1 | (bits >> i & 1);
  return result;
}

}  // namespace gemmlab::cpu

inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __popcll(unsigned long long bits) { return std::popcount(bits); }
inline int __clz(int bits) { return std::countl_zero(static_cast<unsigned>(bits)); }
inline int __clzll(long long bits) { return std::countl_zero(static_cast<std::uint64_t>(bits)); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline unsigned __brev(unsigned bits) { return gemmlab::cpu::reversed(bits); }
inline unsigned long long __brevll(unsigned long long bits) { return gemmlab::cpu::reversed(bits); }

inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32; }
inline int __mulhi(int a, int b) { return static_cast<int>(std::int64_t{a} * b >> 32); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(__uint128_t{a} * b >> 64);
}
inline long long __mul64hi(long long a, long long b) {
  return static_cast<long long>(__int128_t{a} * b >> 64);
}
inline int __hadd(int a, int b) { return static_cast<int>((std::int64_t{a} + b) >> 1); }
inline int __rhadd(int a, int b) { return static_cast<int>((std::int64_t{a} + b + 1) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return (std::uint64_t{a} + b) >> 1; }
inline unsigned __urhadd(unsigned a, unsigned b) { return (std::uint64_t{a} + b + 1) >> 1; }
inline unsigned __usad(unsigned a, unsigned b, unsigned c) { return (a > b ? a - b : b - a) + c; }
inline unsigned __sad(int a, int b, unsigned c) { return __usad(a ^ 1U << 31, b ^ 1U << 31, c); }

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32 | low) >> std::min(shift, 32U);
}
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, 32 - std::min(shift, 32U));
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift % 32);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift % 32);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= ((std::uint64_t{high} << 32 | low) >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
  return result;
}
inline unsigned __bitextract_u32(unsigned bits, unsigned first, unsigned count) {
  return bits >> first % 32 & ((1U << count % 32) - 1);
}
inline unsigned __bitinsert_u32(unsigned bits, unsigned field, unsigned first, unsigned count) {
  const unsigned mask = ((1U << count % 32) - 1) << first % 32;
  return (bits & ~mask) | (field << first % 32 & mask);
}

// Dot products of bytes, and of 16-bit lanes with bytes.
#define GEMMLAB_DOTS_(Word, Byte, Short, Bytes, Shorts)                                      \
  inline Word __dp4a(Word a, Word b, Word c) {                                               \
    return c + gemmlab::cpu::in_lanes<Byte, true>(a, b, [](int x, int y) { return x * y; }); \
  }                                                                                          \
  inline Word __dp2a_lo(Word a, Word b, Word c) {                                            \
    using gemmlab::cpu::lane_of;                                                             \
    return c + lane_of<Short>(a, 0) * lane_of<Byte>(b, 0) +                                  \
           lane_of<Short>(a, 1) * lane_of<Byte>(b, 1);                                       \
  }                                                                                          \
  inline Word __dp2a_hi(Word a, Word b, Word c) { return __dp2a_lo(a, b >> 16, c); }         \
  inline Word __dp4a(Bytes a, Bytes b, Word c) {                                             \
    return __dp4a(std::bit_cast<Word>(a), std::bit_cast<Word>(b), c);                        \
  }                                                                                          \
  inline Word __dp2a_lo(Shorts a, Bytes b, Word c) { return c + a.x * b.x + a.y * b.y; }     \
  inline Word __dp2a_hi(Shorts a, Bytes b, Word c) { return c + a.x * b.z + a.y * b.w; }     \
  inline Word amd_mixed_dot(Bytes a, Bytes b, Word c, bool /*saturates*/) {                  \
    return __dp4a(a, b, c);                                                                  \
  }
GEMMLAB_DOTS_(int, std::int8_t, std::int16_t, char4, short2)
GEMMLAB_DOTS_(unsigned, std::uint8_t, std::uint16_t, uchar4, ushort2)
#undef GEMMLAB_DOTS_

// The functions on the two or four lanes of a word. `sign` is int or uint.
#define GEMMLAB_LANE_FORM_(name, Type, adds, result)                                 \
  template <class Lane = Type>                                                       \
  unsigned name(unsigned first, unsigned second = 0) {                               \
    return gemmlab::cpu::in_lanes<Lane, adds>(                                       \
        first, second, [](int a, [[maybe_unused]] int b) -> int { return result; }); \
  }
#define GEMMLAB_LANES_(name, sign, adds, result)                  \
  GEMMLAB_LANE_FORM_(__v##name##2, std::sign##16_t, adds, result) \
  GEMMLAB_LANE_FORM_(__v##name##4, std::sign##8_t, adds, result)
#define GEMMLAB_BOTH_SIGNS_(name, adds, result) \
  GEMMLAB_LANES_(name##s, int, adds, result) GEMMLAB_LANES_(name##u, uint, adds, result)
#define GEMMLAB_ORDER_(name, sign)                   \
  GEMMLAB_BOTH_SIGNS_(cmp##name, false, -(a sign b)) \
  GEMMLAB_BOTH_SIGNS_(set##name, false, (a sign b))
GEMMLAB_LANES_(add, int, false, (a + b))
GEMMLAB_LANES_(sub, int, false, (a - b))
GEMMLAB_LANES_(neg, int, false, -a)
GEMMLAB_LANES_(abs, int, false, std::max(a, -a))
GEMMLAB_LANES_(addss, int, false, gemmlab::cpu::saturated<Lane>(a + b))
GEMMLAB_LANES_(addus, uint, false, gemmlab::cpu::saturated<Lane>(a + b))
GEMMLAB_LANES_(subss, int, false, gemmlab::cpu::saturated<Lane>(a - b))
GEMMLAB_LANES_(subus, uint, false, gemmlab::cpu::saturated<Lane>(a - b))
GEMMLAB_LANES_(negss, int, false, gemmlab::cpu::saturated<Lane>(-a))
GEMMLAB_LANES_(absss, int, false, gemmlab::cpu::saturated<Lane>(std::max(a, -a)))
GEMMLAB_LANES_(haddu, uint, false, ((a + b) / 2))
GEMMLAB_LANES_(cmpeq, int, false, -(a == b))
GEMMLAB_LANES_(cmpne, int, false, -(a != b))
GEMMLAB_LANES_(seteq, int, false, (a == b))
GEMMLAB_LANES_(setne, int, false, (a != b))
GEMMLAB_BOTH_SIGNS_(avg, false, ((a + b + (a + b < 0 ? -1 : 1)) / 2))
GEMMLAB_BOTH_SIGNS_(max, false, std::max(a, b))
GEMMLAB_BOTH_SIGNS_(min, false, std::min(a, b))
GEMMLAB_BOTH_SIGNS_(absdiff, false, std::max(a - b, b - a))
GEMMLAB_BOTH_SIGNS_(sad, true, std::max(a - b, b - a))
GEMMLAB_ORDER_(ge, >=)
GEMMLAB_ORDER_(gt, >)
GEMMLAB_ORDER_(le, <=)
GEMMLAB_ORDER_(lt, <)
#undef GEMMLAB_ORDER_
#undef GEMMLAB_BOTH_SIGNS_
#undef GEMMLAB_LANES_
#undef GEMMLAB_LANE_FORM_
