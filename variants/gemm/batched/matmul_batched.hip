// A kernel for batches of small matrices, whose time goes to the memory. One block takes up to 32
// matrices at once. It needs no matrix instruction, alignment or workspace, so it also takes every
// batch that the other kernels decline.
#include <gemmlab/instructions/mma.hpp>

#include "../tiles/output.hpp"
#include "../tiles/tile_order.hpp"
#include "small_tiles.hpp"

namespace {

template <class T>
struct Job {
  gemmlab::StridedMatrix rows_of_a, columns_of_b, c;
  int m, n, k, count;
  bool has_wide_c;
  gemmlab::EpilogueOf<gemmlab::FullGemm<T>> epilogue;
  tiles::TileGrid grid;
};

// Without this limit, nvcc keeps so many addresses in registers that too few loads are in flight.
template <class T, int Side>
constexpr int kBlocksAtOnce =
    !gemmlab::nvidia::kIsTarget || Side == 64 ? 1 : 24 / sizeof(gemmlab::SumOf<T>);

template <class T, int Side>
__global__ void __launch_bounds__(batched::kThreads, (kBlocksAtOnce<T, Side>))
    matmul_batched(const Job<T> job) {
  using Form = batched::Form<Side>;
  using Sum = gemmlab::SumOf<T>;
  __shared__ batched::Stage<Sum, Form, true> a_stage;
  __shared__ batched::Stage<Sum, Form, false> b_stage;
  const std::int64_t first = tiles::place_in_batch() * Form::kMatrices;
  const auto left = static_cast<int>(job.count - first);
  const tiles::TilePlace place = job.grid.place(static_cast<int>(blockIdx.x));
  const int row0 = place.row * Side, column0 = place.column * Side;

  batched::Carrier<T, Form> a(job.rows_of_a, job.m - row0, row0);
  batched::Carrier<T, Form> b(job.columns_of_b, job.n - column0, column0);
  batched::Sums<Sum, Form> sums;
  // Each turn multiplies what the turn before has fetched, while its own loads are in flight.
#pragma unroll 1
  for (int k_left = job.k, staged = 0;; k_left -= staged) {
    if (k_left > 0) {
      a.fetch(first, left, job.k - k_left, k_left);
      b.fetch(first, left, job.k - k_left, k_left);
    }
    sums.multiply(a_stage, b_stage, staged);
    if (k_left == 0) break;
    if (staged > 0) __syncthreads();
    a.publish(a_stage);
    b.publish(b_stage);
    __syncthreads();
    staged = min(k_left, Form::kDepth);
  }

  if (sums.matrix >= left) return;
  const auto store = [&](auto* c) {
    sums.store(c + row0 * job.c.row_stride + column0, job.c.row_stride, job.m - row0,
               job.n - column0, job.epilogue.from(row0, column0));
  };
  if constexpr (gemmlab::kIs16Bit<T>) {
    if (job.has_wide_c) return store(batched::start_of_matrix<Sum>(job.c, first + sums.matrix));
  }
  store(batched::start_of_matrix<T>(job.c, first + sums.matrix));
}

template <class T, int Side>
gemmlab::Launch<gemmlab::Product> launch_with_tile(const gemmlab::Product& planned) {
  const auto grid = tiles::TileGrid::over(planned.shape(), Side, Side);
  const dim3 blocks = tiles::grid_over_batch(
      gemmlab::launchable(grid.count(), batched::kThreads),
      gemmlab::ceil_div(planned.batch_count, batched::Form<Side>::kMatrices));
  return {[=](const gemmlab::Product& product, hipStream_t stream) {
            const auto g = gemmlab::FullGemm<T>::of(product);
            const Job<T> job{product.a,
                             product.b.transposed(),
                             product.c,
                             g.m,
                             g.n,
                             g.k,
                             g.batch_count,
                             tiles::has_wide_c(product),
                             gemmlab::EpilogueOf<gemmlab::FullGemm<T>>::of(g),
                             grid};
            hipLaunchKernelGGL((matmul_batched<T, Side>), blocks, batched::kThreads, 0, stream,
                               job);
          },
          [] { return gemmlab::Fields{{"tile", Side}}; }};
}

template <class T>
gemmlab::Launch<gemmlab::Product> make_launch(const gemmlab::Product& planned,
                                              const gemmlab::Params& /*params*/) {
  const int side = std::max(planned.m, planned.n);
  return (side <= 8    ? launch_with_tile<T, 8>
          : side <= 16 ? launch_with_tile<T, 16>
          : side <= 32 ? launch_with_tile<T, 32>
                       : launch_with_tile<T, 64>)(planned);
}

// It also takes the arrays of pointers that programs give the library.
template <class T, class Out>
struct Operands : gemmlab::FullGemm<T, Out> {
  bool is_listed;

  static Operands of(const gemmlab::Product& product) {
    return {gemmlab::FullGemm<T, Out>::of(product), product.c.is_listed};
  }

  [[nodiscard]] gemmlab::Product described() const {
    gemmlab::Product product = gemmlab::FullGemm<T, Out>::described();
    product.a.is_listed = product.b.is_listed = product.c.is_listed = is_listed;
    return product;
  }
};

template <class T, class Out = T>
gemmlab::Variant<Operands<T, Out>> variant() {
  return {{.name = "matmul_batched",
           .summary = "Batches of small matrices, several to a block",
           .layouts = tiles::any_order_of_a_and_b()},
          make_launch<T>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();
const auto i32 = variant<unsigned>();
const bool halves =
    gemmlab::for_each_16_bit_form([]<class T, class Out>(T, Out) { return variant<T, Out>(); });

}  // namespace
