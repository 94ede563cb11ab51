// A warp's rounded results on their way to C. They wait in registers, and leave through shared
// memory a box at a time, while the tensor cores work on the next tile.
#pragma once

#include "feed.hpp"
#include "instruction.hpp"

namespace wgmma {

inline constexpr int kWarpRows = 16, kBoxColumns = 64;

// One is filled while the copy engine reads the other.
using WarpBoxes = unsigned char[2][kWarpRows][kLineBytes];

template <class T, int Columns>
class Outbox {
 public:
  static constexpr int kBoxes = Columns / kBoxColumns;

  __device__ Outbox(const CUtensorMap& map, WarpBoxes& boxes, const bool& is_streamed)
      : map_(map), boxes_(boxes), is_streamed_(is_streamed) {}

  __device__ void take(const float (&sums)[Columns / 2], float alpha, int row, int column) {
    send_all();
    if (alpha == 1) {
#pragma unroll
      for (int i = 0; i < Columns / 4; ++i) pairs_[i] = pack<T>(sums[2 * i], sums[2 * i + 1]);
    } else {
#pragma unroll
      for (int i = 0; i < Columns / 4; ++i)
        pairs_[i] = pack<T>(alpha * sums[2 * i], alpha * sums[2 * i + 1]);
    }
    row_ = row;
    column_ = column;
    next_ = 0;
  }

  __device__ void send_one() {
    if (next_ == kBoxes) return;
    const unsigned lane = threadIdx.x % 32;
    auto& box = boxes_[turn_ ^= 1];
    __syncwarp();
#pragma unroll
    for (int number = 0; number < kBoxes; ++number) {
      if (number != next_) continue;  // registers have no index at run time
#pragma unroll
      for (unsigned i = 0; i < 4; ++i)
        store_matrices(&box[lane % 16][((2 * i + lane / 16) ^ lane % 8) * 16],
                       &pairs_[16 * number + 4 * i]);
    }
    hopper::publish_to_copy_engine();
    __syncwarp();
    if (lane == 0) {
      hopper::store_box(map_, row_, column_ + next_ * kBoxColumns, box, is_streamed_);
      hopper::wait_until_boxes_are_read<1>();
    }
    ++next_;
  }

  __device__ void send_all() {
#pragma unroll 1
    while (next_ < kBoxes) send_one();
  }

  // The block's shared memory must outlast the copies.
  __device__ void close() {
    send_all();
    hopper::wait_until_boxes_are_read();
  }

 private:
  const CUtensorMap& map_;
  WarpBoxes& boxes_;
  const bool& is_streamed_;
  unsigned pairs_[Columns / 4] = {};
  int row_ = 0, column_ = 0, next_ = kBoxes, turn_ = 0;
};

}  // namespace wgmma
