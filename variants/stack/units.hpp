// Three ways for a group of lanes to multiply a kRows x kDepth piece of A by a kDepth x kColumns
// piece of B. In each, a lane holds one value of A and one of B, and neighbours hold neighbours. So
// the values can come straight from global memory.
#pragma once

#include <gemmlab/instructions/mfma.hpp>
#include <gemmlab/instructions/mma.hpp>

namespace stacks {

struct Place {
  int row, column;
};

// Plain multiply-adds, for any GPU.
template <class T>
struct VectorUnit {
  static constexpr bool kIsCompiled = true;
  static constexpr int kLanes = 32, kRows = 8, kColumns = 4, kDepth = 1, kSums = 1;
  using Sums = T[kSums];

  __device__ static Place of_operands(int lane) { return {lane % 8, lane / 8}; }
  __device__ static int step(int /*lane*/) { return 0; }
  __device__ static Place of_sum(int lane, int /*e*/) { return of_operands(lane); }
  __device__ static void multiply(Sums& sums, T a, T b) { sums[0] += a * b; }
};

// The matrix units work in f64 but serve f32 too. A stack is bound by memory, so widening its
// values costs nothing.
struct MmaUnit {
  static constexpr bool kIsCompiled = gemmlab::nvidia::kIsTarget;
  static constexpr int kLanes = 32, kRows = 8, kColumns = 8, kDepth = 4, kSums = 2;
  using Sums = double[kSums];

  __device__ static Place of_operands(int lane) { return {lane / 4, lane / 4}; }
  __device__ static int step(int lane) { return lane % 4; }
  __device__ static Place of_sum(int lane, int e) { return {lane / 4, 2 * (lane % 4) + e}; }
  __device__ static void multiply(Sums& sums, double a, double b) {
    gemmlab::nvidia::mma_f64_8x8x4(sums[0], sums[1], a, b);
  }
};

// It computes the transpose, so that neighbouring lanes add to neighbouring elements of C.
struct MfmaUnit {
  static constexpr bool kIsCompiled = gemmlab::amd::kIsTarget;
  static constexpr int kLanes = 64, kRows = 16, kColumns = 16, kDepth = 4, kSums = 4;
  using Sums = gemmlab::amd::Double4;

  __device__ static Place of_operands(int lane) { return {lane % 16, lane % 16}; }
  __device__ static int step(int lane) { return lane / 16; }
  __device__ static Place of_sum(int lane, int e) { return {lane % 16, 4 * e + lane / 16}; }
  __device__ static void multiply(Sums& sums, double a, double b) {
    gemmlab::amd::mfma_f64_16x16x4(sums, b, a);
  }
};

}  // namespace stacks
