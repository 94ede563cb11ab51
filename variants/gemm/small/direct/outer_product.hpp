// A product with a k of 1: a column times a row. Its time goes to writing C, so the threads go
// through C in the order of memory, whatever its sides are.
#pragma once

#include <gemmlab/entry_run.hpp>
#include <gemmlab/gemm.hpp>

#include "../../tiles/divisor.hpp"

namespace direct {

inline constexpr int kOuterThreads = 256;

// A thread takes `Runs` runs of `Width` neighbouring entries.
template <class T, int Width, int Runs>
__global__ void __launch_bounds__(kOuterThreads)
    matmul_direct_outer(gemmlab::LayoutGemm<T> g, tiles::Divisor by_columns) {
  using Run = gemmlab::EntryRun<T, Width>;
  const auto epilogue = gemmlab::Epilogue<T>::of(g);
  Run* places[Runs] = {};
  Run results[Runs] = {};
#pragma unroll
  for (int i = 0; i < Runs; ++i) {
    const auto entry =
        static_cast<int>(((blockIdx.x * Runs + i) * kOuterThreads + threadIdx.x) * Width);
    const int row = by_columns.quotient(entry);
    const int column = entry - row * g.n;
    if (row >= g.m) continue;
    places[i] = reinterpret_cast<Run*>(g.c + row * g.ldc + column);
    if (epilogue.reads_c()) results[i] = *places[i];
#pragma unroll
    for (int j = 0; j < Width; ++j)
      epilogue(g.a_at(row, 0) * g.b_at(0, column + j), results[i].at[j]);
  }
#pragma unroll
  for (int i = 0; i < Runs; ++i) {
    if (places[i] != nullptr) *places[i] = results[i];
  }
}

template <class T>
gemmlab::Launch<gemmlab::LayoutGemm<T>> outer_product_launch(const gemmlab::Shape& shape) {
  const auto launch_with = [&]<int Width, int Runs>() {
    const unsigned blocks = gemmlab::ceil_div(shape.m * shape.n, kOuterThreads * Width * Runs);
    const tiles::Divisor by_columns(shape.n);
    return gemmlab::Launch<gemmlab::LayoutGemm<T>>{
        [=](const gemmlab::LayoutGemm<T>& g, hipStream_t stream) {
          hipLaunchKernelGGL((matmul_direct_outer<T, Width, Runs>), blocks, kOuterThreads, 0,
                             stream, g, by_columns);
        },
        [] { return gemmlab::Fields{{"path", "outer"}}; }};
  };
  // A thread does well with 32 bytes of a large C, and a small C needs all the threads it can get.
  constexpr int kPacket = 16 / sizeof(T), kManyEntries = 1 << 22;
  const bool is_large = shape.m * shape.n > kManyEntries;
  if ((shape.ldc | shape.n) % kPacket == 0) {
    return is_large ? launch_with.template operator()<kPacket, 2>()
                    : launch_with.template operator()<kPacket, 1>();
  }
  return is_large ? launch_with.template operator()<1, 4>()
                  : launch_with.template operator()<1, 2>();
}

}  // namespace direct
