// A product with one row or one column: a matrix times a vector. It only has to stream the matrix,
// so it uses plain multiply-adds and many threads.
#pragma once

#include <bit>

#include "../../hopper/early_launch.hpp"
#include "../../tiles/lines.hpp"

namespace direct {

template <class T>
inline constexpr int kLoadsAtOnce = 64 / sizeof(T);
inline constexpr int kMostVectorThreads = 1024;

// result[part][line] gets that part of the line's sum.
template <class In, class Out>
struct VectorProduct {
  tiles::Lines<In> matrix;
  const In* vector;
  std::int64_t vector_step;
  Out* result;
  std::int64_t result_step;
  gemmlab::Epilogue<double> epilogue = {};
};

// threadIdx.x runs along the matrix's inner dimension, so that loads coalesce. Along k a block has
// `sharers` threads for each line, and blockIdx.y is the part. With `Ones`, the vector is all ones,
// and the matrix holds the sums of the kernel before.
template <class In, class Out, bool Ones>
__global__ void __launch_bounds__(kMostVectorThreads)
    matmul_direct_vector(VectorProduct<In, Out> p) {
  constexpr int kLoads = kLoadsAtOnce<In>;
  __shared__ double sums[kMostVectorThreads];
  const bool along_k = p.matrix.k_is_inner;
  const unsigned sharers = along_k ? blockDim.x : blockDim.y;
  const unsigned sharer = along_k ? threadIdx.x : threadIdx.y;
  const unsigned line =
      along_k ? blockIdx.x * blockDim.y + threadIdx.y : blockIdx.x * blockDim.x + threadIdx.x;
  const bool exists = line < static_cast<unsigned>(p.matrix.count);
  Out* entry = p.result + (std::int64_t{blockIdx.y} * p.matrix.count + line) * p.result_step;
  Out value = exists && sharer == 0 && p.epilogue.reads_c() ? *entry : 0;

  // The parts of k are interleaved: each takes one loop trip's worth of values in turn.
  const unsigned first = blockIdx.y * kLoads * sharers + sharer;
  const auto skipped = static_cast<int>((gridDim.y - 1) * kLoads * sharers);
  const In* left = p.matrix.values + line * p.matrix.line_step() + first * p.matrix.k_step();
  const In* right = p.vector + first * p.vector_step;
  const auto stride = static_cast<int>(sharers);
  double sum = 0;
  Ones ? hopper::wait_for_previous_kernel() : hopper::let_next_kernel_start();
#pragma unroll 1
  for (int to_go = exists ? p.matrix.length - static_cast<int>(first) : 0; to_go > 0;
       to_go -= kLoads * stride + skipped) {
    In lefts[kLoads];
    In rights[kLoads];
#pragma unroll
    for (int i = 0; i < kLoads; ++i) {
      // The matrix is read only once, so these loads should evict nothing from L2.
      lefts[i] = i * stride < to_go ? __ldcs(left) : 0;
      rights[i] = Ones ? 1 : i * stride < to_go ? *right : 0;
      left += stride * p.matrix.k_step();
      right += stride * p.vector_step;
    }
    In trip_sum = 0;
#pragma unroll
    for (int i = 0; i < kLoads; ++i) trip_sum += lefts[i] * rights[i];
    sum += trip_sum;
    left += skipped * p.matrix.k_step();
    right += skipped * p.vector_step;
  }

  double* own = &sums[threadIdx.y * blockDim.x + threadIdx.x];
  for (unsigned half = sharers / 2; half > 0; half /= 2) {
    if (sharer >= half && sharer < 2 * half) *own = sum;
    __syncthreads();
    if (sharer < half) sum += own[along_k ? half : half * blockDim.x];
  }
  p.epilogue(sum, value);
  if (exists && sharer == 0) *entry = value;
}

// The launch for a matrix of `count` lines of `length` values. Lines are shared only as far as
// coalescing, or filling the card, demands.
struct VectorGrid {
  VectorGrid(int count, int length, bool k_is_inner, int loads_at_once, bool may_cut) {
    constexpr unsigned kUsualThreads = 256, kLanesARun = 32, kLanesAShortRun = 8;
    const auto room = static_cast<unsigned>(gemmlab::multiprocessors() * kMostVectorThreads);
    const unsigned to_fill = std::bit_floor(std::max(1U, room / count));
    const unsigned useful = std::bit_ceil(gemmlab::ceil_div<unsigned>(length, loads_at_once));
    const unsigned run = to_fill > kMostVectorThreads / kLanesARun ? kLanesAShortRun : kLanesARun;
    const unsigned across = k_is_inner ? 1 : std::min(run, std::bit_ceil<unsigned>(count));
    const unsigned sharers = std::min(
        {std::max(to_fill, k_is_inner ? kLanesARun : 1), useful, kMostVectorThreads / across});
    const unsigned lines = std::max(across, kUsualThreads / sharers);
    block = k_is_inner ? dim3(sharers, lines) : dim3(lines, sharers);
    grid.x = gemmlab::launchable(gemmlab::ceil_div<unsigned>(count, lines), block.x);

    // Few lines leave most of the card idle. Then k is cut, for small blocks that read long runs,
    // if that saves more trips to memory than a second kernel costs.
    constexpr unsigned kFewestParts = 6;
    const unsigned cut_lines = std::min(k_is_inner ? 4U : 64U, std::bit_ceil<unsigned>(count));
    const unsigned cut_sharers = kUsualThreads / cut_lines;
    const unsigned blocks = gemmlab::ceil_div<unsigned>(count, cut_lines);
    const unsigned parts =
        std::min(room / kUsualThreads / blocks,
                 gemmlab::ceil_div<unsigned>(length, loads_at_once * cut_sharers));
    const auto trips = gemmlab::ceil_div<unsigned>(length, loads_at_once * sharers);
    if (!may_cut || trips < (k_is_inner ? 3 : 2) || parts < kFewestParts) return;
    block = k_is_inner ? dim3(cut_sharers, cut_lines) : dim3(cut_lines, cut_sharers);
    grid = {blocks, parts};
  }

  template <class In, class Out, bool Ones = false>
  void launch(const VectorProduct<In, Out>& product, hipStream_t stream) const {
    hopper::launch(matmul_direct_vector<In, Out, Ones>, {grid, block, 0, Ones}, stream, product);
  }

  dim3 grid, block;
};

// For m = 1 or n = 1. If k is cut, a second product, with a vector of ones, adds up the parts.
template <class T>
gemmlab::Launch<gemmlab::LayoutGemm<T>> matrix_vector_launch(const gemmlab::LayoutShape& shape) {
  const bool is_row = shape.m == 1;
  const int count = is_row ? shape.n : shape.m;
  const VectorGrid first(count, shape.k,
                         is_row ? shape.layout.b_by_columns : !shape.layout.a_by_columns,
                         kLoadsAtOnce<T>, true);
  const auto parts = static_cast<int>(first.grid.y);
  const VectorGrid second(count, parts, false, kLoadsAtOnce<double>, false);
  const auto partials = gemmlab::workspace<double>(parts > 1 ? std::size_t{1} * parts * count : 0);
  return {[=](const gemmlab::LayoutGemm<T>& g, hipStream_t stream) {
            const auto matrix = is_row ? tiles::columns_of_b(g) : tiles::rows_of_a(g);
            const auto vector = is_row ? tiles::rows_of_a(g) : tiles::columns_of_b(g);
            const std::int64_t step = is_row ? 1 : g.ldc;
            const auto epilogue = gemmlab::Epilogue<double>::of(g);
            if (parts == 1)
              return first.launch<T, T>(
                  {matrix, vector.values, vector.k_step(), g.c, step, epilogue}, stream);
            first.launch<T, double>({matrix, vector.values, vector.k_step(), partials.get(), 1},
                                    stream);
            second.launch<double, T, true>(
                {{partials.get(), count, parts, count, false}, nullptr, 0, g.c, step, epilogue},
                stream);
          },
          [parts] { return gemmlab::Fields{{"path", "vector"}, {"parts", parts}}; }};
}

}  // namespace direct
