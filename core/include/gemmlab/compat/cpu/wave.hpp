// Operations across the lanes of a wave: shuffles and votes.
#pragma once

#include <cstdint>
#include <cstring>

#include "language.hpp"

namespace gemmlab::cpu {

// Holds the operands of the largest matrix instruction.
inline constexpr int kLaneSlotBytes = 128;

// What the lanes of a wave offered at one meeting. Valid until the lane's next meeting.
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
};

// Returns once every lane of the wave has arrived, ended or stopped at the block's barrier.
GEMMLAB_CPU_API Meeting meet_bytes(const void* offer, int bytes);

template <class T>
Meeting meet(const T& offer) {
  static_assert(sizeof(T) <= kLaneSlotBytes);
  return meet_bytes(&offer, sizeof(T));
}

// `source` maps a lane's place in its group of `width` to the place that it reads.
template <class T, class Source>
T shuffle(T value, int width, Source source) {
  const Meeting wave = meet(value);
  const int place = source(wave.lane % width);
  if (place < 0 || place >= width) return value;
  const int other = wave.lane / width * width + place;
  return other < warpSize && (wave.present >> other & 1) != 0 ? wave.from<T>(other) : value;
}

}  // namespace gemmlab::cpu

template <class T>
T __shfl(T value, int lane, int width = warpSize) {
  return gemmlab::cpu::shuffle(value, width, [=](int) { return lane & (width - 1); });
}
template <class T>
T __shfl_up(T value, unsigned delta, int width = warpSize) {
  return gemmlab::cpu::shuffle(value, width, [=](int at) { return at - static_cast<int>(delta); });
}
template <class T>
T __shfl_down(T value, unsigned delta, int width = warpSize) {
  return gemmlab::cpu::shuffle(value, width, [=](int at) { return at + static_cast<int>(delta); });
}
template <class T>
T __shfl_xor(T value, int mask, int width = warpSize) {
  return gemmlab::cpu::shuffle(value, width, [=](int at) { return at ^ mask; });
}

inline std::uint64_t __ballot(int predicate) {
  const gemmlab::cpu::Meeting wave = gemmlab::cpu::meet(predicate);
  std::uint64_t votes = 0;
  for (int lane = 0; lane < warpSize; ++lane) {
    if (wave.from<int>(lane) != 0) votes |= std::uint64_t{1} << lane;
  }
  return votes & wave.present;
}
inline int __any(int predicate) { return __ballot(predicate) != 0 ? 1 : 0; }
inline int __all(int predicate) { return __ballot(predicate == 0 ? 1 : 0) == 0 ? 1 : 0; }
inline std::uint64_t __activemask() { return __ballot(1); }
inline void __syncwarp(std::uint64_t /*mask*/ = 0) { gemmlab::cpu::meet(0); }

// The lanes that arrive are the lanes that take part, which is what a right mask says.
#define __shfl_sync(mask, ...) (static_cast<void>(mask), __shfl(__VA_ARGS__))
#define __shfl_up_sync(mask, ...) (static_cast<void>(mask), __shfl_up(__VA_ARGS__))
#define __shfl_down_sync(mask, ...) (static_cast<void>(mask), __shfl_down(__VA_ARGS__))
#define __shfl_xor_sync(mask, ...) (static_cast<void>(mask), __shfl_xor(__VA_ARGS__))
#define __ballot_sync(mask, predicate) (static_cast<void>(mask), __ballot(predicate))
#define __any_sync(mask, predicate) (static_cast<void>(mask), __any(predicate))
#define __all_sync(mask, predicate) (static_cast<void>(mask), __all(predicate))
