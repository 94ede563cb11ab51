// The library's one kernel of its own. It scales C, and moves operands to aligned places and back.
#pragma once

#include <gemmlab/gemm.hpp>

namespace gemmlab::blas {

// to = factor * from, for row-major matrices. At a factor of 0, `from` is not read.
template <class T>
struct ScaledCopy {
  T* to;
  std::int64_t to_pitch;
  const T* from;
  std::int64_t from_pitch;
  int rows, columns;
  T factor;
};

template <class T>
__global__ void gemmlab_scaled_copy(ScaledCopy<T> job) {
  const std::int64_t column = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (column >= job.columns) return;
  for (std::int64_t row = blockIdx.y * blockDim.y + threadIdx.y; row < job.rows;
       row += gridDim.y * blockDim.y) {
    const T entry = job.factor == T(0) ? T(0) : job.from[row * job.from_pitch + column];
    // Times a complex 1, an infinite part would spoil the other.
    job.to[row * job.to_pitch + column] = job.factor == T(1) ? entry : job.factor * entry;
  }
}

// Both have `rows` and `columns`, and lie in the same order.
template <class T>
void queue_copy(const StridedMatrix& to, const StridedMatrix& from, int rows, int columns,
                hipStream_t stream, Complex<double> factor = 1) {
  if (to.by_columns()) std::swap(rows, columns);
  const ScaledCopy<T> job{static_cast<T*>(to.start),
                          to.pitch(),
                          static_cast<const T*>(from.start),
                          from.pitch(),
                          rows,
                          columns,
                          scalar_of<T>(factor.real, factor.imag)};
  constexpr unsigned kAcross = 64, kDown = 4, kRowsAThread = 4;
  const dim3 grid(ceil_div<unsigned>(job.columns, kAcross),
                  std::min(ceil_div<unsigned>(job.rows, kDown * kRowsAThread), kMostGridRows));
  hipLaunchKernelGGL(gemmlab_scaled_copy<T>, grid, dim3(kAcross, kDown), 0, stream, job);
}

}  // namespace gemmlab::blas
