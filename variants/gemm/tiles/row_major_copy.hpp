// Lets a kernel for row-major operands take column-major ones, by way of a transposed copy.
#pragma once

#include "packet.hpp"

namespace tiles {

inline constexpr int kCopySide = 32;
inline constexpr int kCopyLines = 8;  // of threads

// Through shared memory, so that both the loads and the stores coalesce.
template <class T>
__global__ void __launch_bounds__(kCopySide* kCopyLines)
    matmul_auto_transpose(const T* from, std::int64_t from_pitch, T* to, std::int64_t to_pitch,
                          int rows, int columns) {
  __shared__ T tile[kCopySide][kCopySide + 1];
  const unsigned tiles_down = gemmlab::ceil_div(rows, kCopySide);
  const std::int64_t row0 = blockIdx.x % tiles_down * kCopySide;
  const std::int64_t column0 = blockIdx.x / tiles_down * kCopySide;
  const int x = static_cast<int>(threadIdx.x);
#pragma unroll
  for (int pass = 0; pass < kCopySide; pass += kCopyLines) {
    const int y = pass + static_cast<int>(threadIdx.y);
    if (row0 + x < rows && column0 + y < columns)
      tile[y][x] = from[(column0 + y) * from_pitch + row0 + x];
  }
  __syncthreads();
#pragma unroll
  for (int pass = 0; pass < kCopySide; pass += kCopyLines) {
    const int y = pass + static_cast<int>(threadIdx.y);
    if (row0 + y < rows && column0 + x < columns)
      to[(row0 + y) * to_pitch + column0 + x] = tile[x][y];
  }
}

// One operand as a row-major kernel reads it: where it is, or in a workspace.
template <class T>
class RowMajorOperand {
 public:
  RowMajorOperand(int rows, int columns, std::int64_t pitch, bool by_columns)
      : rows_(rows),
        columns_(columns),
        given_pitch_(pitch),
        pitch_(by_columns ? gemmlab::round_up<std::int64_t>(columns, Packet<T>::kSize) : pitch),
        copy_(by_columns ? gemmlab::workspace<T>(rows * pitch_) : nullptr) {}

  [[nodiscard]] std::int64_t pitch() const { return pitch_; }

  const T* from(const T* given, hipStream_t stream) const {
    if (!copy_) return given;
    const auto blocks = gemmlab::ceil_div<unsigned>(rows_, kCopySide) *
                        gemmlab::ceil_div<unsigned>(columns_, kCopySide);
    hipLaunchKernelGGL(matmul_auto_transpose<T>, blocks, dim3(kCopySide, kCopyLines), 0, stream,
                       given, given_pitch_, copy_.get(), pitch_, rows_, columns_);
    return copy_.get();
  }

 private:
  int rows_, columns_;
  std::int64_t given_pitch_, pitch_;
  std::shared_ptr<T> copy_;
};

// The variant `name`, after the copies that it needs. C must be row-major.
template <class T>
gemmlab::Launch<gemmlab::LayoutGemm<T>> launch_on_row_major_copies(
    const std::string& name, const gemmlab::LayoutShape& shape) {
  const RowMajorOperand<T> a(shape.m, shape.k, shape.lda, shape.layout.a_by_columns);
  const RowMajorOperand<T> b(shape.k, shape.n, shape.ldb, shape.layout.b_by_columns);
  const auto inner = gemmlab::launch_of<gemmlab::Gemm<T>>(
      name, {shape.m, shape.n, shape.k, a.pitch(), b.pitch(), shape.ldc});
  return {[=](const gemmlab::LayoutGemm<T>& g, hipStream_t stream) {
            inner.run({g.m, g.n, g.k, g.alpha, g.beta, a.from(g.a, stream), b.from(g.b, stream),
                       g.c, a.pitch(), b.pitch(), g.ldc},
                      stream);
          },
          inner.report};
}

}  // namespace tiles
