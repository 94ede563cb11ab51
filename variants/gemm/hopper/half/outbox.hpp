// A warp's rounded results on their way to C. They wait in registers, and leave through shared
// memory a box at a time, while the tensor cores work on the next tile.
#pragma once

#include "../../tiles/packet.hpp"
#include "feed.hpp"
#include "instruction.hpp"
#include "warp_sums.hpp"

namespace wgmma {

inline constexpr int kBoxColumns = 64;

// There are two buffers, so that a warp fills one while TMA reads the other.
using WarpBoxes = unsigned char[2][kWarpRows][kLineBytes];

template <int Columns>
class Outbox {
 public:
  static constexpr int kBoxes = Columns / kBoxColumns;

  __device__ Outbox(const CUtensorMap& map, WarpBoxes& boxes, const bool& is_streamed)
      : map_(map), boxes_(boxes), is_streamed_(is_streamed) {}

  // `g` is the product of one matrix, and `corner` is the warp's. All must have been sent.
  template <class T>
  __device__ void take(const WarpSums<Columns>& sums, const gemmlab::LayoutGemm<T>& g,
                       hopper::Corner corner) {
    const auto epilogue = gemmlab::Epilogue<float>::of(g);
    epilogue.with_cheapest_form([&](auto finish) {
      // Outside this function, the old values would cost the other forms their registers too.
      if (epilogue.reads_c()) load_old(sums, g, corner.row, corner.column);
      set<T>(sums, finish);
    });
    corner_ = corner;
    next_ = 0;
  }

  __device__ void send_one() {
    if (next_ == kBoxes) return;
    const unsigned lane = threadIdx.x % 32;
    auto& box = boxes_[turn_ ^= 1];
    __syncwarp();
#pragma unroll
    for (int number = 0; number < kBoxes; ++number) {
      // Registers have no index at run time. Of a plain comparison, nvcc may make one anyway.
      if ((1U << next_ & 1U << number) == 0) continue;
#pragma unroll
      for (unsigned i = 0; i < 4; ++i)
        store_matrices(&box[lane % 16][((2 * i + lane / 16) ^ lane % 8) * 16],
                       &pairs_[16 * number + 4 * i]);
    }
    hopper::publish_to_tma();
    __syncwarp();
    if (lane == 0) {
      hopper::store_box(map_, {corner_.matrix, corner_.row, corner_.column + next_ * kBoxColumns},
                        box, is_streamed_);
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
  // Loads all the old values of C before any is used, so that the warp waits for memory only once.
  template <class T>
  __device__ void load_old(const WarpSums<Columns>& sums, const gemmlab::LayoutGemm<T>& g, int row,
                           int column) {
    const T* corner = g.c + row * g.ldc + column;
#pragma unroll
    for (int i = 0; i < sums.kPairs; ++i) {
      const bool exists = sums.row(i) < g.m - row && sums.column(i) < g.n - column;
      pairs_[i] =
          exists ? *reinterpret_cast<const unsigned*>(corner + sums.row(i) * g.ldc + sums.column(i))
                 : 0;
    }
  }

  template <class T, class Finish>
  __device__ void set(const WarpSums<Columns>& sums, Finish finish) {
#pragma unroll
    for (int i = 0; i < sums.kPairs; ++i) {
      const auto old = std::bit_cast<tiles::Pair<T>>(pairs_[i]);
      float first = old.first, second = old.second;
      finish(sums.pair(i).first, first);
      finish(sums.pair(i).second, second);
      pairs_[i] = pack<T>(first, second);
    }
  }

  const CUtensorMap& map_;
  WarpBoxes& boxes_;
  const bool& is_streamed_;
  unsigned pairs_[Columns / 4] = {};
  hopper::Corner corner_ = {};
  int next_ = kBoxes, turn_ = 0;
};

}  // namespace wgmma
