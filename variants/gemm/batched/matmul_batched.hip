// A kernel for batches of small matrices, whose time goes to the memory. One block takes several
// matrices at once. It needs no matrix instruction, alignment or workspace, so it also takes every
// batch that the other kernels decline. Start reading at plan.hpp.
#include "../tiles/batch_grid.hpp"
#include "../tiles/lines.hpp"
#include "../tiles/output.hpp"
#include "units.hpp"

namespace {

template <class T>
struct Job {
  batched::Plan plan;
  int m, n, k, count;
  bool has_wide_c;
  gemmlab::EpilogueOf<gemmlab::FullGemm<T>> epilogue;
};

template <class T, class Unit>
__device__ void multiply_tiles(const batched::Plan& plan, int matrices, int steps, bool adds) {
  using batched::start_of;
#pragma unroll 1
  for (auto index = static_cast<int>(threadIdx.x / Unit::kLanes); index < plan.groups * plan.parts;
       index += static_cast<int>(blockDim.x / Unit::kLanes)) {
    const int matrix = plan.by_parts.quotient(index), part = plan.by_parts.remainder(index);
    const int row = plan.by_parts_across.quotient(part) * Unit::kNeeds.rows;
    const int column = plan.by_parts_across.remainder(part) * Unit::kNeeds.columns;
    Unit::multiply(
        plan,
        {start_of<T>(plan.a) + matrix * plan.a.matrix_step + row * plan.a.row_step,
         start_of<T>(plan.b) + matrix * plan.b.matrix_step + column * plan.b.column_step,
         start_of<gemmlab::SumOf<T>>(plan.sums) + matrix * plan.sums.matrix_step +
             row * plan.sums.line_step + column,
         plan.rows - row, plan.columns - column, steps, matrices - matrix, plan.groups, adds});
  }
}

template <class T, class Unit>
__global__ void __launch_bounds__(batched::kMostThreads, 4) matmul_batched(const Job<T> job) {
  namespace nvidia = gemmlab::nvidia;
  const batched::Plan& plan = job.plan;
  const std::int64_t start = tiles::place_in_batch() * plan.matrices * plan.turns;
  if (start >= job.count) return;
  const int end = static_cast<int>(start) +
                  min(static_cast<int>(job.count - start), plan.matrices * plan.turns);
  const auto from = [&](int first) {
    return batched::Matrices{first, min(end - first, plan.matrices)};
  };
  const tiles::TilePlace place = plan.grid.place(static_cast<int>(blockIdx.x));
  const int row = place.row * plan.rows, column = place.column * plan.columns;
  const int rows = min(job.m - row, plan.rows), columns = min(job.n - column, plan.columns);
  const batched::Share a(plan.a, row, 0), b(plan.b, 0, column), c(plan.sums, row, column),
      old(plan.old, row, column);
  const auto with_type_of_c = [&](auto use) {
    if constexpr (gemmlab::kIs16Bit<T>) {
      if (job.has_wide_c) return use(float());
    }
    use(T());
  };

  // Each turn starts the copies of A and B, and stores the previous matrices while those are in
  // flight.
  batched::Matrices next = from(static_cast<int>(start)), finished{0, 0};
#pragma unroll 1
  for (int done = 0;;) {
    const int left = job.k - done;
    const auto fetch = [&](const batched::Share& share, bool k_is_inner, std::int64_t pitch,
                           int lines) {
      share.fetch<T>(next, k_is_inner ? done : done * pitch, k_is_inner ? lines : left,
                     k_is_inner ? left : lines);
    };
    if (left > 0) {  // With no k, the library only scales C, and A and B need not exist.
      fetch(a, !plan.a.by_columns, plan.a.pitch, rows);
      fetch(b, plan.b.by_columns, plan.b.pitch, columns);
    }
    if (done == 0) {
      with_type_of_c([&]<class Out>(Out) {
        if (finished.count > 0)
          c.store<Out>(finished, plan.old, rows, columns, job.epilogue.from(row, column));
        if (job.epilogue.reads_c()) old.fetch<Out>(next, 0, rows, columns);
      });
      if (next.count == 0) return;
    }
    nvidia::commit_copies();
    nvidia::wait_for_copies<0>();
    __syncthreads();
    multiply_tiles<T, Unit>(plan, next.count, min(left, plan.depth), done > 0);
    __syncthreads();
    done = left > plan.depth ? done + plan.depth : 0;
    if (done > 0) continue;
    finished = next;
    next = from(next.first + next.count);
  }
}

template <class T, class Unit>
gemmlab::Launch<gemmlab::Product> launch_with(const gemmlab::Product& planned, const char* unit) {
  // The plan depends on beta and on the operands' alignment. It has the most tiles if C is read.
  const auto plan_for = [units = gemmlab::multiprocessors()](const gemmlab::Product& product) {
    return batched::Plan(product, Unit::kNeeds, units);
  };
  gemmlab::Product update = planned;
  update.beta = 1;
  gemmlab::launchable(plan_for(update).grid.count(), batched::kMostThreads);
  gemmlab::allow_dynamic_shared(matmul_batched<T, Unit>, batched::kMostBytes);
  return {[=](const gemmlab::Product& product, hipStream_t stream) {
            const auto g = gemmlab::FullGemm<T>::of(product);
            const batched::Plan plan = plan_for(product);
            const Job<T> job{plan,
                             g.m,
                             g.n,
                             g.k,
                             g.batch_count,
                             tiles::has_wide_c(product),
                             gemmlab::EpilogueOf<gemmlab::FullGemm<T>>::of(g)};
            hipLaunchKernelGGL((matmul_batched<T, Unit>),
                               tiles::grid_over_batch(
                                   plan.grid.count(),
                                   gemmlab::ceil_div(g.batch_count, plan.matrices * plan.turns)),
                               plan.threads, plan.shared_bytes, stream, job);
          },
          [unit] { return gemmlab::Fields{{"unit", unit}}; }};
}

template <class T>
gemmlab::Launch<gemmlab::Product> make_launch(const gemmlab::Product& planned,
                                              const gemmlab::Params& /*params*/) {
  if constexpr (gemmlab::nvidia::kIsTarget && (gemmlab::kIs16Bit<T> || std::is_same_v<T, double>)) {
    const gemmlab::Archs archs =
        gemmlab::kIs16Bit<T> ? gemmlab::archs_with_mma_16_bit() : gemmlab::archs_with_mma_f64();
    // The tensor cores would be mostly idle on tiny matrices, but they read any layout as it lies.
    const bool is_tiny =
        std::max(planned.m, planned.n) <= 8 && !planned.a.by_columns() && !planned.b.by_columns();
    if (!is_tiny && gemmlab::is_among(gemmlab::device_arch(), archs))
      return launch_with<T, batched::TensorUnit<T>>(planned, "tensor cores");
  }
  return launch_with<T, batched::PlainUnit<T>>(planned, "plain");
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
