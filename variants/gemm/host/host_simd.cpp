// A packed, cache-blocked, register-tiled GEMM for the CPU, on its widest vectors.
// gemmlab: backends=cpu
#include <unistd.h>

#include <gemmlab/host.hpp>

#include "../complex/as_real.hpp"
#include "simd/blocked_gemm.hpp"

namespace {

using gemmlab::Product;
using gemmlab::host::start_of_part;

// Threads divide the columns of C if there are enough, since no two then pack the same part of B.
struct ThreadGrid {
  int rows, columns;
};

ThreadGrid grid_for(const gemmlab::Shape& shape, int most_threads) {
  // Waking a thread takes about as long as this many multiply-adds.
  constexpr double kWorthAThread = 1e6;
  constexpr int kFewestColumns = 96;
  const auto threads = static_cast<int>(
      std::clamp(1.0 * shape.m * shape.n * shape.k / kWorthAThread, 1.0, 1.0 * most_threads));
  int columns = std::clamp(shape.n / kFewestColumns, 1, threads);
  while (threads % columns != 0) --columns;
  return {threads / columns, columns};
}

// A block of B takes half of the L2 cache. A small L2 would mean many passes over A, and a Zen 3
// streams B from its L3 without loss, so there a larger block measures 5% faster.
long bytes_of_a_block() {
  const long l2_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  return l2_bytes >= 1 << 20 ? l2_bytes / 2 : 2 << 20;
}

template <class Tile>
Product part_of(const Product& g, ThreadGrid grid, int thread) {
  const auto edge = [](int size, int step, int part, int parts) {
    const std::int64_t steps = start_of_part(gemmlab::ceil_div(size, step), part, parts);
    return static_cast<int>(std::min<std::int64_t>(steps * step, size));
  };
  const int row = edge(g.m, Tile::kRows, thread / grid.columns, grid.rows);
  const int column = edge(g.n, Tile::kColumns, thread % grid.columns, grid.columns);
  const int rows = edge(g.m, Tile::kRows, thread / grid.columns + 1, grid.rows) - row;
  const int columns = edge(g.n, Tile::kColumns, thread % grid.columns + 1, grid.columns) - column;
  return g.part(&Product::m, row, rows).part(&Product::n, column, columns);
}

template <class T, int Bytes>
gemmlab::Launch<Product> launch_with(const gemmlab::Shape& shape, const gemmlab::Params& params) {
  using Blocked = simd::BlockedGemm<T, Bytes>;
  using Tile = typename Blocked::Tile;
  const auto fitting = static_cast<int>(bytes_of_a_block() / (Blocked::kDepth * sizeof(T)));
  const int width =
      std::clamp(params["width"] != 0 ? params["width"] : fitting, 1, std::min(shape.n, 1 << 16));

  const ThreadGrid grid = grid_for(shape, params["threads"]);
  const int threads = grid.rows * grid.columns;
  std::vector<Blocked> workers;
  for (int thread = 0; thread < threads; ++thread) workers.emplace_back(width);
  auto launch = gemmlab::host::team_launch<Product>(threads, [=](const Product& whole, int thread) {
    const auto part = gemmlab::LayoutGemm<T>::of(part_of<Tile>(whole, grid, thread));
    if (part.m > 0 && part.n > 0) workers[thread].multiply(part);
  });
  launch.report = [=] {
    return gemmlab::Fields{{"path", gemmlab::host::Instructions<Bytes>::kName},
                           {"threads_used", threads}};
  };
  return launch;
}

template <class T>
gemmlab::Launch<Product> real_launch(const gemmlab::Shape& shape, const gemmlab::Params& params) {
  const int widest = 8 * gemmlab::host::widest_vector_bytes();
  const int bits = params["vector_bits"] != 0 ? params["vector_bits"] : widest;
  if ((bits != 128 && bits != 256 && bits != 512) || bits > widest)
    throw gemmlab::Declined("this processor has no vectors of " + std::to_string(bits) + " bits");
  return gemmlab::host::with_vector_bytes(
      bits / 8, [&](auto bytes) { return launch_with<T, decltype(bytes)::value>(shape, params); });
}

template <class T, class Operands = gemmlab::LayoutGemm<T>>
gemmlab::Variant<Operands> variant() {
  return {{.name = "host_simd",
           .summary = "Packed, blocked for the caches, a register tile of vectors; run natively",
           .params = {{"vector_bits", 0}, {"width", 0}},
           .host = true,
           .layouts = {"rrr", "rcr", "crr", "ccr"}},
          [](const Product& planned, const gemmlab::Params& params) {
            const auto make = [&](const Product& real) {
              return real_launch<T>(real.shape(), params);
            };
            return planned.sum.is_complex() ? as_real::Plan<T, true>(planned).launch(make)
                                            : make(planned);
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();
const auto c128 = variant<double, gemmlab::ComplexGemm<gemmlab::Complex<double>>>();
const auto c64 = variant<float, gemmlab::ComplexGemm<gemmlab::Complex<float>>>();

}  // namespace
