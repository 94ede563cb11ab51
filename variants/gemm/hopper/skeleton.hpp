// What the FP64, 16-bit and 8-bit kernels have in common. Each multiprocessor runs one persistent
// block, which works through many tiles. Its producers fill a ring of stages, and its consumers
// multiply them. A kernel supplies how a stage is loaded and multiplied, and how a tile is stored.
#pragma once

#include <gemmlab/operands.hpp>

#include "ring.hpp"
#include "wgmma.hpp"

namespace hopper {

// One block, or two that work on a tile together and each fetch half of what they share.
struct Cluster {
  bool is_pair = false;

  [[nodiscard]] __device__ int blocks() const { return is_pair ? 2 : 1; }
  [[nodiscard]] __device__ int rank() const {
    return is_pair ? static_cast<int>(blockIdx.x % 2) : 0;
  }
  [[nodiscard]] __device__ int number() const { return static_cast<int>(blockIdx.x >> shift()); }
  [[nodiscard]] __device__ int in_grid() const { return static_cast<int>(gridDim.x >> shift()); }

  // The tile loop. It calls visit(index) for this cluster's share of `count()` pieces. That is a
  // function, so that the count needs no register.
  template <class Count, class Visit>
  __device__ void for_own_share(Count count, Visit visit) const {
#pragma unroll 1
    for (int index = number(); index < count(); index += in_grid()) visit(index);
  }

 private:
  [[nodiscard]] __device__ int shift() const { return is_pair ? 1 : 0; }
};

// Reads what the epilogue needs of a kernel's arguments, so that the constant cache has it by then.
// The test is never true.
template <class T>
__device__ inline void prefetch_arguments(const gemmlab::FullGemm<T>& g) {
  if ((g.ldc | g.bias.row_stride | g.stride_c | g.m | g.batch_count) < 0 ||
      g.activation == gemmlab::Activation::kExpression)
    __trap();
}

// One of `Warps` warps that fill the ring, since a single one cannot keep up with small tiles.
//
// Each stage is always filled by the same warp. One that filled another's stage could be two laps
// ahead of it, and a barrier's parity cannot tell those laps apart.
template <class Stages, int Warps = 1>
class Producer {
 public:
  __device__ explicit Producer(Stages& ring, int warp = 0) : ring_(ring), warp_(warp) {}

  // Calls load(stage, landed, step) for each of its own steps, once that stage is free.
  template <class Load>
  __device__ void fill(int first_step, int end_step, Load load) {
#pragma unroll 1
    for (int step = first_step; step < end_step; ++step, place_.advance()) {
      if (static_cast<unsigned>(place_.index) % Warps != static_cast<unsigned>(warp_)) continue;
      load(ring_.wait_until_empty(place_), ring_.full[place_.index], step);
    }
  }

 private:
  Stages& ring_;
  int warp_;
  typename Stages::Place place_;
};

// A thread of a warpgroup that multiplies with wgmma. One stage's instructions are in flight while
// the next stage's are issued, so each stage is released a step late.
template <class Stages>
class WgmmaConsumer {
 public:
  __device__ WgmmaConsumer(Stages& ring, Cluster cluster)
      : ring_(ring), releases_(static_cast<int>(threadIdx.x % 32) < cluster.blocks()) {}

  // issue(stage, step) makes one group of instructions. `meanwhile` runs while they are in flight.
  template <class Sums, class Issue, class Meanwhile>
  __device__ void multiply(Sums& sums, int steps, Issue issue, Meanwhile meanwhile) {
    held_ = kNone;
#pragma unroll 1
    for (int step = 0; step < steps; ++step, place_.advance()) {
      ring_.wait_until_full(place_);
      issue(place_.index, step);
      wait_for_wgmma<1>();
      release();
      held_ = place_.index;
      meanwhile();
    }
    wait_for_wgmma<0>();
    pin(sums);
    release();
    // Otherwise the compiler thinks that the lanes may stay apart, and makes a slower loop over k.
    __syncwarp();
  }

  // For a kernel that needs each stage's sums at once. work(stage, look_ahead, release) waits for
  // its own instructions. It calls `look_ahead` while they are in flight, which shortens the gap
  // before the next ones, and `release` as soon as it has read the stage.
  template <class Work>
  __device__ __forceinline__ void multiply_and_wait(int steps, Work work) {
    int releases = releases_ ? 1 : 0;
    keep_in_register(releases);
    bool is_full = false;
#pragma unroll 1
    for (; steps > 0; --steps) {
      if (!is_full) ring_.wait_until_full(place_);
      const int stage = place_.index;
      const auto look_ahead = [&] {
        place_.advance();
        is_full = ring_.full[place_.index].is_past(place_.parity);
      };
      work(stage, look_ahead, [&] {
        __syncwarp();
        if (releases != 0) ring_.empty[stage].arrive_in_block(threadIdx.x % 32);
      });
    }
    __syncwarp();
  }

  // Finishes the stage before the present one now.
  __device__ void catch_up() {
    wait_for_wgmma<0>();
    release();
    held_ = kNone;
  }

 private:
  static constexpr int kNone = -1;

  // In a pair both blocks write into each stage, so both must hear that it is free.
  __device__ void release() {
    if (releases_ && held_ != kNone) ring_.empty[held_].arrive_in_block(threadIdx.x % 32);
  }

  Stages& ring_;
  bool releases_;
  int held_ = kNone;
  typename Stages::Place place_;
};

}  // namespace hopper
