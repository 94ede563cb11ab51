// Runs a complex product on any real kernel, by BLIS's 1m method. It costs the usual four real
// products, and each part is as accurate as a real sum.
#pragma once

#include <gemmlab/gemm.hpp>
#include <gemmlab/unpairing.hpp>

namespace as_real {

// It does nothing if `is_needed` points to 0, which an earlier kernel may decide.
template <class T>
__global__ void matmul_unpair(gemmlab::Unpairing job, const int* is_needed) {
  if (is_needed != nullptr && *is_needed == 0) return;
  for (std::int64_t item = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; item < job.items();
       item += std::int64_t{gridDim.x} * blockDim.x)
    job.run<T>(item);
}

inline bool has_real_form(const gemmlab::Product& complex) {
  return std::max(complex.n, complex.k) <= INT32_MAX / 2;
}

// The real product that does the work of a complex one, whose C must be row-major. T is the type of
// the parts.
template <class T, bool OnHost = false>
class Plan {
 public:
  // Its copies have no memory yet.
  explicit Plan(const gemmlab::Product& planned)
      : real_(planned), copies_a_(planned.a.by_columns()) {
    if (!has_real_form(planned)) throw gemmlab::Declined("a complex n or k must be under 2^30");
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
    const auto room = memory_for(entries_of_a() + entries(real_.b, real_.k, real_.n));
    gemmlab::Launch<gemmlab::Product> made = make(real_);
    made.run = [*this, room, run = made.run](const gemmlab::Product& product, hipStream_t stream) {
      run(on_copies(with_real_beta(product, stream), room.get(), stream), stream);
    };
    return made;
  }

  // A beta that is not real is applied to C first.
  static gemmlab::Product with_real_beta(gemmlab::Product given, hipStream_t stream) {
    if (given.beta_imag == 0) return given;
    queue({given.c, in_parts(given.c), given.m, given.n, given.batch_count,
           std::exchange(given.beta, 1), std::exchange(given.beta_imag, 0)},
          stream);
    return given;
  }

  // The real product's C and scalars. An alpha that is not real is left to the caller.
  [[nodiscard]] gemmlab::Product with_c_of(const gemmlab::Product& given) const {
    gemmlab::Product real = real_;
    real.c.start = given.c.start;
    real.alpha = given.alpha_imag != 0 ? 1 : given.alpha;
    real.beta = given.beta;
    return real;
  }

  // Queues the copies into `room`. That of B also takes a complex alpha, and the conjugate of an A
  // that is read in place.
  gemmlab::Product on_copies(const gemmlab::Product& given, T* room, hipStream_t stream,
                             const int* is_needed = nullptr) const {
    gemmlab::Product real = with_c_of(given);
    real.a.start = copies_a_ ? room : given.a.start;
    real.b.start = room + entries_of_a();
    if (copies_a_) queue({given.a, real.a, given.m, given.k, count_of(real.a)}, stream, is_needed);
    queue({given.b, real.b, given.k, given.n, count_of(real.b),
           given.alpha_imag != 0 ? given.alpha : 1, given.alpha_imag,
           given.a.is_conjugated && !copies_a_ ? -1 : 1},
          stream, is_needed);
    return real;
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

  // They leave the copy of B as aligned as an operand is.
  [[nodiscard]] std::int64_t entries_of_a() const {
    return copies_a_ ? gemmlab::round_up<std::int64_t>(entries(real_.a, real_.m, real_.k),
                                                       256 / sizeof(T))
                     : 0;
  }

  static std::shared_ptr<T> memory_for(std::size_t count) {
    if constexpr (OnHost) {
      return {new T[count], std::default_delete<T[]>()};
    } else {
      return gemmlab::workspace<T>(count);
    }
  }

  static void queue(const gemmlab::Unpairing& job, [[maybe_unused]] hipStream_t stream,
                    [[maybe_unused]] const int* is_needed = nullptr) {
    if constexpr (OnHost) {
      for (std::int64_t item = 0; item < job.items(); ++item) job.run<T>(item);
    } else {
      // These fill any card, and still end soon if they have nothing to do.
      constexpr std::int64_t kThreads = 256, kMostBlocks = 4096;
      hipLaunchKernelGGL(matmul_unpair<T>,
                         dim3(std::min(gemmlab::ceil_div(job.items(), kThreads), kMostBlocks)),
                         dim3(kThreads), 0, stream, job, is_needed);
    }
  }

  gemmlab::Product real_;
  bool copies_a_;
};

// The plan for a shape of the complex type T.
template <class T>
Plan<gemmlab::PartOf<T>> plan_for(const gemmlab::LayoutShape& shape) {
  constexpr auto kType = gemmlab::ElementType::of<T>();
  return Plan<gemmlab::PartOf<T>>(gemmlab::Product::of(shape, kType, kType));
}

// The shape that a real kernel gets, for any T.
template <class T>
gemmlab::LayoutShape shape_for(const gemmlab::LayoutShape& shape) {
  if constexpr (gemmlab::kIsComplex<T>) {
    return plan_for<T>(shape).real().shape();
  } else {
    return shape;
  }
}

}  // namespace as_real
