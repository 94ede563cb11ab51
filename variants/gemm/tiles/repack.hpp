// Gives a kernel copies of the operands that it cannot read as they lie. A copy costs far less than
// the product.
#pragma once

#include "batch_grid.hpp"
#include "packet.hpp"

namespace tiles {

// A matrix as it lies in memory, and where it goes.
template <class T>
struct Repacking {
  const T* from;
  T* to;
  std::int64_t from_pitch, to_pitch;
  int rows, columns;  // of the copy
  int count;          // of matrices
  std::int64_t from_stride;

  [[nodiscard]] constexpr std::int64_t to_stride() const { return rows * to_pitch; }

  // Moves on to this block's matrix, if there is one.
  __device__ bool take_own() {
    from += place_in_batch() * from_stride;
    to += place_in_batch() * to_stride();
    return place_in_batch() < count;
  }
};

inline constexpr int kCopySide = 32;
inline constexpr int kCopyLines = 8;  // of threads
inline constexpr int kCopyThreads = kCopySide * kCopyLines;

// The tile passes through shared memory, so that both the loads and the stores coalesce.
template <class T>
__global__ void __launch_bounds__(kCopyThreads) matmul_copy_transposed(Repacking<T> job) {
  __shared__ T tile[kCopySide][kCopySide + 1];
  if (!job.take_own()) return;
  const unsigned tiles_down = gemmlab::ceil_div(job.rows, kCopySide);
  const std::int64_t row0 = blockIdx.x % tiles_down * kCopySide;
  const std::int64_t column0 = blockIdx.x / tiles_down * kCopySide;
  const int x = static_cast<int>(threadIdx.x);
#pragma unroll
  for (int pass = 0; pass < kCopySide; pass += kCopyLines) {
    const int y = pass + static_cast<int>(threadIdx.y);
    if (row0 + x < job.rows && column0 + y < job.columns)
      tile[y][x] = job.from[(column0 + y) * job.from_pitch + row0 + x];
  }
  __syncthreads();
#pragma unroll
  for (int pass = 0; pass < kCopySide; pass += kCopyLines) {
    const int y = pass + static_cast<int>(threadIdx.y);
    if (row0 + y < job.rows && column0 + x < job.columns)
      job.to[(row0 + y) * job.to_pitch + column0 + x] = tile[x][y];
  }
}

// Each thread makes one packet.
template <class T>
__global__ void __launch_bounds__(kCopyThreads) matmul_copy_aligned(Repacking<T> job) {
  const std::int64_t at =
      (std::int64_t{blockIdx.x} * kCopyThreads + threadIdx.x) * Packet<T>::kSize;
  const std::int64_t row = at / job.to_pitch;
  const auto column = static_cast<int>(at - row * job.to_pitch);
  if (row >= job.rows || !job.take_own()) return;
  *reinterpret_cast<Packet<T>*>(job.to + at) =
      load_packet<false>(job.from + row * job.from_pitch + column, job.columns - column);
}

// What a kernel needs of A and B.
struct Needs {
  gemmlab::GemmLayout layout;
  bool aligned_rows = false;  // each starts on a 16-byte boundary
};

// One operand as the kernel reads it: where it is, or in a workspace.
template <class T>
class RepackedOperand {
 public:
  RepackedOperand(const gemmlab::StridedMatrix& given, int count, int rows, int columns,
                  bool wanted_by_columns, bool aligned_rows)
      : job_{.from = nullptr,
             .to = nullptr,
             .from_pitch = given.pitch(),
             .to_pitch = given.pitch(),
             .rows = wanted_by_columns ? columns : rows,
             .columns = wanted_by_columns ? rows : columns,
             .count = given.batch_stride != 0 ? count : 1,
             .from_stride = given.batch_stride},
        by_columns_(wanted_by_columns),
        transposes_(given.by_columns() != wanted_by_columns) {
    if (!transposes_ &&
        (!aligned_rows || (given.pitch() | given.batch_stride) % Packet<T>::kSize == 0))
      return;
    // Long rows start on cache lines.
    constexpr int kLine = 128 / sizeof(T);
    job_.to_pitch = gemmlab::round_up<std::int64_t>(
        job_.columns, job_.columns > 8 * kLine ? kLine : Packet<T>::kSize);
    copy_ = gemmlab::workspace<T>(job_.count * job_.to_stride());
    job_.to = copy_.get();
  }

  [[nodiscard]] gemmlab::StridedMatrix place_of(const gemmlab::StridedMatrix& given) const {
    if (!copy_) return given;
    auto copy = gemmlab::StridedMatrix::with_pitch(job_.to, given.type, job_.to_pitch, by_columns_);
    if (job_.count > 1) copy.batch_stride = job_.to_stride();
    return copy;
  }

  void fill_from(const gemmlab::StridedMatrix& given, hipStream_t stream) const {
    if (!copy_) return;
    Repacking<T> job = job_;
    job.from = static_cast<const T*>(given.start);
    if (transposes_) {
      const auto blocks = gemmlab::ceil_div<unsigned>(job.rows, kCopySide) *
                          gemmlab::ceil_div<unsigned>(job.columns, kCopySide);
      hipLaunchKernelGGL(matmul_copy_transposed<T>, grid_over_batch(blocks, job.count),
                         dim3(kCopySide, kCopyLines), 0, stream, job);
    } else {
      const auto blocks = static_cast<unsigned>(gemmlab::ceil_div<std::int64_t>(
          job.rows * job.to_pitch, kCopyThreads * Packet<T>::kSize));
      hipLaunchKernelGGL(matmul_copy_aligned<T>, grid_over_batch(blocks, job.count), kCopyThreads,
                         0, stream, job);
    }
  }

 private:
  Repacking<T> job_;
  bool by_columns_, transposes_;
  std::shared_ptr<T> copy_;
};

// Returns a launch that makes the copies and then runs the launch that `make` gives for their
// product. C is not copied.
template <class T, class Make>
gemmlab::Launch<gemmlab::Product> launch_on_copies(const gemmlab::Product& planned,
                                                   const Needs& needs, Make make) {
  const RepackedOperand<T> a(planned.a, planned.batch_count, planned.m, planned.k,
                             needs.layout.a_by_columns, needs.aligned_rows);
  const RepackedOperand<T> b(planned.b, planned.batch_count, planned.k, planned.n,
                             needs.layout.b_by_columns, needs.aligned_rows);
  const auto on_copies = [=](gemmlab::Product product) {
    product.a = a.place_of(product.a);
    product.b = b.place_of(product.b);
    return product;
  };
  gemmlab::Launch<gemmlab::Product> launch = make(on_copies(planned));
  launch.run = [=, run = launch.run](const gemmlab::Product& product, hipStream_t stream) {
    a.fill_from(product.a, stream);
    b.fill_from(product.b, stream);
    run(on_copies(product), stream);
  };
  return launch;
}

}  // namespace tiles
