// Gives the scan and the verdict a complex product as a real one, so they need to know nothing of
// complex numbers. They read C where it is, with each entry's parts as neighbours in its line.
#pragma once

#include "problems/pooled_matrix.hpp"

namespace gemmlab {

// T is the type of the parts.
template <class T>
class RealForm {
 public:
  // `operands` has the scalars of the present data.
  RealForm(const Product& operands, const Scanner& scanner, Passes* passes)
      : operands_(operands),
        scanner_(scanner),
        passes_(passes != nullptr ? *passes : host_passes()) {}

  // `scan` comes with the pools of the operands.
  Scan of(Scan scan) {
    const auto room = [&](int which, std::size_t count) {
      if (!scanned_.at(which)) scanned_.at(which) = scanner_.allocate(count * sizeof(T));
      return reinterpret_cast<T*>(scanned_.at(which).get());
    };
    const auto seen = [](const MatrixView<T>& view) {
      return scan_matrix(view.data, ElementType::of<T>(), view);
    };
    const Product pools = with_pools(scan.a.start, scan.b.start, scan.c0.start);
    const auto [a, b] = factors(pools, {{pools.alpha, pools.alpha_imag}}, passes_, room);
    scan.a = seen(a);
    scan.b = seen(b);
    scan.rows = a.rows;
    scan.columns = b.columns;
    scan.depth = a.columns;
    scan.alpha = 1;
    if (pools.beta_imag == 0) return scan;
    scan.c0 = seen(old_c(pools, {pools.beta, pools.beta_imag}, passes_, room));
    scan.beta = 1;
    return scan;
  }

  // Likewise. A complex alpha or beta is applied as two real factors, since the tolerance must
  // allow for the sizes of both shares, even where they cancel. On data that do not round, it need
  // not.
  Expectation<T> of(Expectation<T> product) {
    const auto room = [&](int which, std::size_t count) {
      judged_.at(which).resize(count);
      return judged_.at(which).data();
    };
    const Product pools = with_pools(product.a.data, product.b.data, product.c0.data);
    Factors of_b{{pools.alpha, 0}, {0, pools.alpha_imag}};
    if (product.exact || !product.picks.empty()) of_b = {{pools.alpha, pools.alpha_imag}};
    if (pools.alpha_imag == 0) of_b = {1};
    if (pools.alpha_imag != 0) product.alpha = 1;
    std::tie(product.a, product.b) = factors(pools, of_b, host_passes(), room);
    if (pools.beta_imag != 0)
      product.bias = old_c(pools, {0, pools.beta_imag}, host_passes(), room);
    (is_transposed() ? product.row_parts : product.column_parts) = 2;
    if (!product.picks.empty()) product.picks = picks_of(product);
    return product;
  }

 private:
  using Factors = std::vector<Complex<double>>;

  [[nodiscard]] bool is_transposed() const { return operands_.c.by_columns(); }

  // The product on these dense copies of its operands, transposed if that makes C row-major.
  [[nodiscard]] Product with_pools(const void* a, const void* b, const void* c) const {
    Product pools = operands_;
    const auto move = [](StridedMatrix& matrix, const void* pool, int rows, int columns) {
      matrix = matrix.moved_to(pool, matrix.by_columns() ? rows : columns);
      if (matrix.batch_stride != 0) matrix.batch_stride = matrix.span(rows, columns);
    };
    move(pools.a, a, pools.m, pools.k);
    move(pools.b, b, pools.k, pools.n);
    move(pools.c, c, pools.m, pools.n);
    return is_transposed() ? pools.transposed() : pools;
  }

  // A dense real matrix for each different one in `from`.
  template <class Room>
  [[nodiscard]] MatrixView<T> place_for(const StridedMatrix& from, std::size_t rows,
                                        std::size_t columns, int which, Room room) const {
    const std::size_t apart = from.batch_stride != 0 ? rows * columns : 0;
    return {room(which, apart * (operands_.batch_count - 1) + rows * columns),
            rows,
            columns,
            columns,
            1,
            apart};
  }

  // `first` is the first entry of `to` that it writes.
  void unpair(Unpairing job, const MatrixView<T>& to, std::size_t first, Passes& passes) const {
    job.to = {const_cast<T*>(to.data + first), ElementType::of<T>(),
              static_cast<std::int64_t>(to.row_step), 1, static_cast<std::int64_t>(to.matrix_step)};
    job.count = to.matrix_step != 0 ? operands_.batch_count : 1;
    passes.unpair(job);
  }

  // The real A and B, with a copy of A for each multiple of B.
  template <class Room>
  std::pair<MatrixView<T>, MatrixView<T>> factors(const Product& pools, const Factors& of_b,
                                                  Passes& passes, Room room) const {
    const std::size_t depth = std::size_t{2} * pools.k, width = std::size_t{2} * pools.n;
    const MatrixView<T> a = place_for(pools.a, pools.m, of_b.size() * depth, 0, room);
    const MatrixView<T> b = place_for(pools.b, of_b.size() * depth, width, 1, room);
    for (std::size_t i = 0; i < of_b.size(); ++i) {
      unpair({.from = pools.a, .rows = pools.m, .columns = pools.k}, a, i * depth, passes);
      unpair({.from = pools.b,
              .rows = pools.k,
              .columns = pools.n,
              .factor = of_b[i].real,
              .factor_imag = of_b[i].imag,
              .turn = 1},
             b, i * depth * width, passes);
    }
    return is_transposed() ? std::pair(b.transposed(), a.transposed()) : std::pair(a, b);
  }

  template <class Room>
  MatrixView<T> old_c(const Product& pools, Complex<double> factor, Passes& passes,
                      Room room) const {
    const MatrixView<T> c = place_for(pools.c, pools.m, std::size_t{2} * pools.n, 2, room);
    unpair({.from = pools.c,
            .rows = pools.m,
            .columns = pools.n,
            .factor = factor.real,
            .factor_imag = factor.imag},
           c, 0, passes);
    return is_transposed() ? c.transposed() : c;
  }

  // A picked step has become two. The term is in the first of them where the picker is not 0.
  std::span<const std::size_t> picks_of(const Expectation<T>& product) {
    const MatrixView<T> picker = product.picks_by_row ? product.a : product.b.transposed();
    const std::size_t parts = picker.rows / product.picks.size();
    picks_.resize(picker.rows);
    for (std::size_t line = 0; line < picker.rows; ++line) {
      const std::size_t step = 2 * product.picks[line / parts];
      picks_[line] = picker(line, step) != 0 ? step : step + 1;
    }
    return picks_;
  }

  const Product& operands_;
  const Scanner& scanner_;
  Passes& passes_;
  std::array<DeviceMemory, 3> scanned_;
  std::array<std::vector<T>, 3> judged_;
  std::vector<std::size_t> picks_;
};

}  // namespace gemmlab
