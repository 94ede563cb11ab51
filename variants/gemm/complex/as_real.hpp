// Runs a complex product on any real kernel, by BLIS's 1m method. It costs the usual four real
// products, and each part is as accurate as a real sum.
#pragma once

#include <gemmlab/gemm.hpp>
#include <gemmlab/unpairing.hpp>

namespace as_real {

template <class T>
__global__ void matmul_unpair(gemmlab::Unpairing job) {
  for (std::int64_t item = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; item < job.items();
       item += std::int64_t{gridDim.x} * blockDim.x)
    job.run<T>(item);
}

// The real product that does the work of a complex one, whose C must be row-major. T is the type of
// the parts.
template <class T, bool OnHost = false>
class Plan {
 public:
  // Its copies have no memory yet.
  explicit Plan(const gemmlab::Product& planned)
      : real_(planned), copies_a_(planned.a.by_columns()) {
    if (std::max(planned.n, planned.k) > INT32_MAX / 2)
      throw gemmlab::Declined("a complex n or k must be under 2^30");
    real_.n *= 2;
    real_.k *= 2;
    real_.sum = gemmlab::ElementType::of<T>();
    real_.a = copies_a_ ? place_like(planned.a, real_.m, real_.k) : in_parts(planned.a);
    real_.b = place_like(planned.b, real_.k, real_.n);
    real_.c = in_parts(planned.c);
  }

  [[nodiscard]] const gemmlab::Product& real() const { return real_; }

  // What the copies read and write.
  [[nodiscard]] double bytes_moved() const {
    return sizeof(T) * (1.5 * entries(real_.b, real_.k, real_.n) +
                        (copies_a_ ? 2.0 * entries(real_.a, real_.m, real_.k) : 0));
  }

  // make(real product) gives the real kernel's launch.
  template <class Make>
  [[nodiscard]] gemmlab::Launch<gemmlab::Product> launch(Make make) const {
    const auto a = copies_a_ ? memory_for(entries(real_.a, real_.m, real_.k)) : nullptr;
    const auto b = memory_for(entries(real_.b, real_.k, real_.n));
    gemmlab::Launch<gemmlab::Product> made = make(real_);
    made.run = [*this, a, b, run = made.run](const gemmlab::Product& product, hipStream_t stream) {
      run(prepared(product, a.get(), b.get(), stream), stream);
    };
    return made;
  }

 private:
  using Matrix = gemmlab::StridedMatrix;

  static Matrix in_parts(const Matrix& by_rows) {
    return {by_rows.start, gemmlab::ElementType::of<T>(), 2 * by_rows.pitch(), 1,
            2 * by_rows.batch_stride};
  }

  // A copy keeps its operand's order, and has aligned lines.
  static Matrix place_like(const Matrix& given, int rows, int columns) {
    const auto pitch =
        gemmlab::round_up<std::int64_t>(given.by_columns() ? rows : columns, 32 / sizeof(T));
    Matrix place =
        Matrix::with_pitch(nullptr, gemmlab::ElementType::of<T>(), pitch, given.by_columns());
    if (given.batch_stride != 0) place.batch_stride = place.span(rows, columns);
    return place;
  }

  [[nodiscard]] int count_of(const Matrix& matrix) const {
    return matrix.batch_stride != 0 ? real_.batch_count : 1;
  }
  [[nodiscard]] std::int64_t entries(const Matrix& place, int rows, int columns) const {
    return count_of(place) * place.span(rows, columns);
  }

  static std::shared_ptr<T> memory_for(std::size_t count) {
    if constexpr (OnHost) {
      return {new T[count], std::default_delete<T[]>()};
    } else {
      return gemmlab::workspace<T>(count);
    }
  }

  static void queue(const gemmlab::Unpairing& job, [[maybe_unused]] hipStream_t stream) {
    if constexpr (OnHost) {
      for (std::int64_t item = 0; item < job.items(); ++item) job.run<T>(item);
    } else {
      constexpr std::int64_t kThreads = 256, kMostBlocks = 1 << 20;
      hipLaunchKernelGGL(matmul_unpair<T>,
                         dim3(std::min(gemmlab::ceil_div(job.items(), kThreads), kMostBlocks)),
                         dim3(kThreads), 0, stream, job);
    }
  }

  // Queues the copies. That of B also takes a complex alpha, and the conjugate of an A that is read
  // in place. A complex beta is applied to C first.
  gemmlab::Product prepared(const gemmlab::Product& given, T* a, T* b, hipStream_t stream) const {
    gemmlab::Product real = real_;
    real.a.start = copies_a_ ? a : given.a.start;
    real.b.start = b;
    real.c.start = given.c.start;
    real.alpha = given.alpha_imag != 0 ? 1 : given.alpha;
    real.beta = given.beta_imag != 0 ? 1 : given.beta;
    if (copies_a_) queue({given.a, real.a, given.m, given.k, count_of(real.a)}, stream);
    queue({given.b, real.b, given.k, given.n, count_of(real.b),
           given.alpha_imag != 0 ? given.alpha : 1, given.alpha_imag,
           given.a.is_conjugated && !copies_a_ ? -1 : 1},
          stream);
    if (given.beta_imag != 0)
      queue({given.c, real.c, given.m, given.n, given.batch_count, given.beta, given.beta_imag},
            stream);
    return real;
  }

  gemmlab::Product real_;
  bool copies_a_;
};

}  // namespace as_real
