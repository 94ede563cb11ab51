// Operations across the lanes of a wave: shuffles and votes.
#pragma once

#include <cstdint>
#include <cstring>

#include "language.hpp"

namespace gemmlab::cpu {

// Holds the operands of the largest matrix instruction.
inline constexpr int kLaneSlotBytes = 128;

// At a meeting, such as a shuffle or a vote, lanes wait for each other and each offers a value.
// These are the values of one meeting. They are valid until the lane's next.
struct Meeting {
  const unsigned char* slots;
  std::uint64_t present;  // a bit for each lane that took part
  int lane;

  template <class T>
  [[nodiscard]] T from(int other) const {
    T value;
    std::memcpy(&value, slots + static_cast<std::ptrdiff_t>(other) * kLaneSlotBytes, sizeof(T));
    return value;
  }
  template <class T>
  [[nodiscard]] const T& at(int other) const {
    return *reinterpret_cast<const T*>(slots + static_cast<std::ptrdiff_t>(other) * kLaneSlotBytes);
  }
};

// For the matrix instructions.
template <int Count, class Sum>
GEMMLAB_UNWATCHED_ Sum add_products(Sum sum, const Sum* left, const Sum* right) {
  for (int i = 0; i < Count; ++i) sum += left[i] * right[i];
  return sum;
}

// As a mask, this means the lanes that have arrived by the time that no other lane can go on.
inline constexpr std::uint64_t kArrivingLanes = 0;

// Returns once every lane of `mask` has arrived with the same mask, or has ended. A meeting with
// no bytes is a __syncwarp, which orders memory.
GEMMLAB_CPU_API Meeting meet_bytes(const void* offer, int bytes, std::uint64_t mask);

template <class T>
Meeting meet(const T& offer, std::uint64_t mask = kArrivingLanes) {
  static_assert(sizeof(T) <= kLaneSlotBytes);
  return meet_bytes(&offer, sizeof(T), mask);
}

// `source` maps a lane's place in its group of `width` to the place that it reads.
template <class T, class Source>
T shuffle(std::uint64_t mask, T value, int width, Source source) {
  const Meeting wave = meet(value, mask);
  const int place = source(wave.lane % width);
  if (place < 0 || place >= width) return value;
  const int other = wave.lane / width * width + place;
  return other < warpSize && (wave.present >> other & 1) != 0 ? wave.from<T>(other) : value;
}

// Folds the values of all the lanes that meet.
template <class T, class Fold>
T reduce(std::uint64_t mask, T value, Fold fold) {
  const Meeting wave = meet(value, mask);
  for (int lane = 0; lane < warpSize; ++lane) {
    if (lane != wave.lane && (wave.present >> lane & 1) != 0)
      value = fold(value, wave.from<T>(lane));
  }
  return value;
}

}  // namespace gemmlab::cpu

template <class T>
T __shfl_sync(std::uint64_t mask, T value, int lane, int width = warpSize) {
  return gemmlab::cpu::shuffle(mask, value, width, [=](int) { return lane & (width - 1); });
}
template <class T>
T __shfl_up_sync(std::uint64_t mask, T value, unsigned delta, int width = warpSize) {
  return gemmlab::cpu::shuffle(mask, value, width,
                               [=](int at) { return at - static_cast<int>(delta); });
}
template <class T>
T __shfl_down_sync(std::uint64_t mask, T value, unsigned delta, int width = warpSize) {
  return gemmlab::cpu::shuffle(mask, value, width,
                               [=](int at) { return at + static_cast<int>(delta); });
}
template <class T>
T __shfl_xor_sync(std::uint64_t mask, T value, int flipped, int width = warpSize) {
  return gemmlab::cpu::shuffle(mask, value, width, [=](int at) { return at ^ flipped; });
}

inline std::uint64_t __ballot_sync(std::uint64_t mask, int predicate) {
  const gemmlab::cpu::Meeting wave = gemmlab::cpu::meet(predicate, mask);
  std::uint64_t votes = 0;
  for (int lane = 0; lane < warpSize; ++lane) {
    if (wave.from<int>(lane) != 0) votes |= std::uint64_t{1} << lane;
  }
  return votes & wave.present;
}
inline int __any_sync(std::uint64_t mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0 ? 1 : 0;
}
inline int __all_sync(std::uint64_t mask, int predicate) {
  return __ballot_sync(mask, predicate == 0 ? 1 : 0) == 0 ? 1 : 0;
}
template <class T>
std::uint64_t __match_any_sync(std::uint64_t mask, T value) {
  const gemmlab::cpu::Meeting wave = gemmlab::cpu::meet(value, mask);
  std::uint64_t equal = 0;
  for (int lane = 0; lane < warpSize; ++lane) {
    if (wave.from<T>(lane) == value) equal |= std::uint64_t{1} << lane;
  }
  return equal & wave.present;
}
template <class T>
std::uint64_t __match_all_sync(std::uint64_t mask, T value, int* are_equal) {
  const std::uint64_t equal = __match_any_sync(mask, value);
  *are_equal = equal == __ballot_sync(mask, 1) ? 1 : 0;
  return *are_equal != 0 ? mask : 0;
}
inline int __uni_sync(std::uint64_t mask, int predicate) {
  int are_equal = 0;
  __match_all_sync(mask, predicate != 0, &are_equal);
  return are_equal;
}

#define GEMMLAB_REDUCTION_(name, result)                                       \
  template <class T>                                                           \
  T __reduce_##name##_sync(std::uint64_t mask, T value) {                      \
    return gemmlab::cpu::reduce(mask, value, [](T a, T b) { return result; }); \
  }
GEMMLAB_REDUCTION_(add, (a + b))
GEMMLAB_REDUCTION_(min, (b < a ? b : a))
GEMMLAB_REDUCTION_(max, (a < b ? b : a))
GEMMLAB_REDUCTION_(and, (a & b))
GEMMLAB_REDUCTION_(or, (a | b))
GEMMLAB_REDUCTION_(xor, (a ^ b))
#undef GEMMLAB_REDUCTION_

inline void __syncwarp(std::uint64_t mask = UINT64_MAX) {
  gemmlab::cpu::meet_bytes(&mask, 0, mask);
}

// HIP's forms take no mask.
#define GEMMLAB_UNMASKED_(name)                                  \
  template <class... Arguments>                                  \
  auto name(Arguments... values) {                               \
    return name##_sync(gemmlab::cpu::kArrivingLanes, values...); \
  }
GEMMLAB_UNMASKED_(__shfl)
GEMMLAB_UNMASKED_(__shfl_up)
GEMMLAB_UNMASKED_(__shfl_down)
GEMMLAB_UNMASKED_(__shfl_xor)
GEMMLAB_UNMASKED_(__ballot)
GEMMLAB_UNMASKED_(__any)
GEMMLAB_UNMASKED_(__all)
#undef GEMMLAB_UNMASKED_

inline std::uint64_t __activemask() { return __ballot(1); }
inline std::uint64_t __ballot64(int predicate) { return __ballot(predicate); }

inline unsigned __lane_id() {
  return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % warpSize;
}
inline std::uint64_t __lanemask_eq() { return std::uint64_t{1} << __lane_id(); }
inline std::uint64_t __lanemask_lt() { return __lanemask_eq() - 1; }
inline std::uint64_t __lanemask_gt() { return ~(__lanemask_eq() | __lanemask_lt()); }
