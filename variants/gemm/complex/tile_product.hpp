// One tile of a complex C on NVIDIA's FP64 tensor cores, by the 1m method with no copies. To the
// real instruction, an entry of A is two steps of k. An entry x + iy of B becomes (x, -y) for the
// sums of the real parts and (y, x) for those of the imaginary ones, on its way from shared memory.
#pragma once

#include <gemmlab/instructions/async_copy.hpp>
#include <gemmlab/instructions/wide_store.hpp>

#include "../tiles/lines.hpp"
#include "../tiles/nvidia/mma_tile.hpp"
#include "../tiles/tile_order.hpp"
#include "forms.hpp"

namespace as_real {

using tiles::Pair;

// A stage is made of squares of 8 lines by 8 steps. A square keeps the order that it has in global
// memory, and its entries are shuffled so that neither order has bank conflicts.
inline constexpr int kSide = 8, kSquare = kSide * kSide;

__device__ inline int place_in_square(bool k_is_inner, int line, int step) {
  return (k_is_inner ? line : step) * kSide + (line ^ step);
}

// One thread's part in copying `Count` lines, stage after stage. Zeros lie past the edges.
template <class T, int Count, int Threads>
class EntryCopier {
 public:
  __device__ EntryCopier(const tiles::Lines<T>& lines, int line0)
      : line_step_(lines.line_step()), k_step_(lines.k_step()) {
    const int thread = static_cast<int>(threadIdx.x), square = thread / kSquare;
    const int outer = thread % kSquare / kSide, inner = thread % kSide;
    const int line = lines.k_is_inner ? outer : inner, step = lines.k_is_inner ? inner : outer;
    from_ = lines.at(line0, 0) + (square * kSide + line) * line_step_ + step * k_step_;
    to_ = square * kSquare + place_in_square(lines.k_is_inner, line, step);
    lines_left_ = lines.count - line0 - square * kSide - line;
    steps_left_ = lines.length - step;
  }

  // Starts the copies of the next squares along k, which go to `squares`.
  __device__ void start_next(T* squares) {
    const T* from = from_;
#pragma unroll
    for (int line = 0; line < Count; line += kLinesAtOnce, from += kLinesAtOnce * line_step_)
      gemmlab::nvidia::copy_async<sizeof(T)>(squares + to_ + line * kSide, from,
                                             line < lines_left_ && steps_left_ > 0 ? sizeof(T) : 0);
    from_ += kSide * k_step_;
    steps_left_ -= kSide;
  }

 private:
  static constexpr int kLinesAtOnce = Threads / kSide;
  static_assert(Threads % kSquare == 0 && Count % kLinesAtOnce == 0, "threads take whole squares");

  std::int64_t line_step_, k_step_;
  const T* from_;
  int to_, lines_left_, steps_left_;
};

template <class T, int Rows, int Columns, int Down, int Across, int Stages>
class TileProduct {
 public:
  static constexpr int kThreads = 32 * Down * Across;
  static constexpr int kStageEntries = (Rows + Columns) * kStageDepth;
  static constexpr std::size_t kSharedBytes = sizeof(T) * Stages * kStageEntries;

  __device__ static void run(const gemmlab::ComplexGemm<T>& g, tiles::TilePlace place, T* ring) {
    const int warp = static_cast<int>(threadIdx.x) / Tile::kLanes;
    const int warp_row = warp / Across * Tile::kRows, warp_column = warp % Across * kWarpColumns;
    EntryCopier<T, Rows, kThreads> a(tiles::rows_of_a(g), place.row * Rows);
    EntryCopier<T, Columns, kThreads> b(tiles::columns_of_b(g), place.column * Columns);
    const auto start_copies = [&](int stage, int step) {
      T* squares = ring + stage * kStageEntries + step / kSide * kSide * (Rows + Columns);
      step % kSide == 0 ? a.start_next(squares) : b.start_next(squares + Rows * kSide);
    };
#pragma unroll
    for (int stage = 0; stage < Stages - 1; ++stage) {
#pragma unroll
      for (int step = 0; step < kStageDepth; step += kStepsAtOnce) start_copies(stage, step);
      gemmlab::nvidia::commit_copies();
    }

    // B's lines are read in the order of A's, which has no bank conflicts.
    const auto places_in = [](bool k_is_inner, int first) {
      const int line = Tile::line_of_a(0), step = Tile::place_in_line();
      return Pair<int>{first + place_in_square(k_is_inner, line, step),
                       first + place_in_square(k_is_inner, line, step + kStepsAtOnce)};
    };
    const Pair<int> in_a = places_in(!g.layout.a_by_columns, warp_row * kSide);
    const Pair<int> in_b = places_in(g.layout.b_by_columns, (Rows + warp_column) * kSide);
    Tile tile;
    // A block may have its multiprocessor to itself. So that the tensor cores never wait, the
    // copies are spread among the products, and each product runs a turn after its loads.
    Values held = {};
    Totals totals;
    const auto multiply_stage = [&](int stage, int freed) {
      gemmlab::nvidia::wait_for_copies<Stages - 2>();
      __syncthreads();
#pragma unroll
      for (int step = 0; step < kStageDepth; step += kStepsAtOnce) {
        const auto* squares = reinterpret_cast<const Entry*>(ring) + stage * kStageEntries +
                              step / kSide * kSide * (Rows + Columns);
        const Values next = step % kSide == 0 ? load(squares + in_a.first, squares + in_b.first)
                                              : load(squares + in_a.second, squares + in_b.second);
        start_copies(freed, step);
        multiply(tile, g, held);
        held = next;
      }
      gemmlab::nvidia::commit_copies();
    };
    int left = gemmlab::ceil_div(g.k, kStageDepth), stage = 0, freed = Stages - 1;
    const int run = kHasRuns ? max(left / kMostRuns, min(kShortestRun, (left + 1) / 2)) : left;
    while (true) {
#pragma unroll 1
      for (int in_run = min(left, run); in_run > 0; --in_run) {
        multiply_stage(stage, freed);
        freed = stage;
        stage = stage + 1 == Stages ? 0 : stage + 1;
      }
      left -= run;
      if (!kHasRuns || left <= 0) break;
      totals.take(tile);
    }
    multiply(tile, g, held);
    gemmlab::nvidia::wait_for_copies<0>();
    totals.take(tile);
    store(totals, g, place.row * Rows + warp_row, place.column * Columns + warp_column);
  }

 private:
  using Real = gemmlab::PartOf<T>;
  using Entry = Pair<Real>;
  static constexpr int kWarpColumns = Columns / Across, kStepsAtOnce = 4;
  // Its groups of eight columns hold real parts and imaginary ones in turn.
  using Tile = tiles::MmaTile<Rows / Down, 2 * kWarpColumns>;

  // cuBLAS cuts k where C is small, which makes its error smaller. To match that, the small tiles
  // add up runs of stages. The largest has no registers left for it.
  static constexpr bool kHasRuns = Tile::kPairs <= 8;
  static constexpr int kShortestRun = 16, kMostRuns = 8;
  struct Totals {
    __device__ void take(Tile& tile) {
#pragma unroll
      for (int i = 0; i < Tile::kPairs; ++i) {
        pairs[i].first += tile.pair(i).first;
        pairs[i].second += tile.pair(i).second;
      }
      tile = {};
    }

    Pair<double> pairs[Tile::kPairs] = {};
  };

  // The FP64 units are shared with the matrix instructions, so this uses the integer ones.
  __device__ static double negated_if(bool wanted, double value) {
    return __hiloint2double(__double2hiint(value) ^ (wanted ? INT32_MIN : 0),
                            __double2loint(value));
  }

  // A lane's entries for one instruction's steps of k.
  struct Values {
    Entry a[Tile::kLinesOfA], b[kWarpColumns / 8];
  };

  __device__ static Values load(const Entry* a, const Entry* b) {
    Values values;
#pragma unroll
    for (int i = 0; i < Tile::kLinesOfA; ++i) values.a[i] = a[i * kSquare];
#pragma unroll
    for (int j = 0; j < kWarpColumns / 8; ++j) values.b[j] = b[j * kSquare];
    return values;
  }

  __device__ static void multiply(Tile& tile, const gemmlab::ComplexGemm<T>& g,
                                  const Values& values) {
    Pair<double> a[Tile::kLinesOfA];
#pragma unroll
    for (int i = 0; i < Tile::kLinesOfA; ++i) a[i] = {values.a[i].first, values.a[i].second};
#pragma unroll
    for (int j = 0; j < kWarpColumns / 8; ++j) {
      const double x = values.b[j].first, y = values.b[j].second;
      tile.multiply(a, 2 * j, {x, negated_if(g.conjugates_a == g.conjugates_b, y)});
      tile.multiply(a, 2 * j + 1, {negated_if(g.conjugates_b, y), negated_if(g.conjugates_a, x)});
    }
  }

  // In that order of B's lines, the two sums of a lane's pair are four columns apart.
  __device__ static void store(const Totals& totals, const gemmlab::ComplexGemm<T>& g, int row0,
                               int column0) {
    constexpr int kInARow = kWarpColumns / 4;
    const auto epilogue = gemmlab::Epilogue<T>::of(g);
    const int columns_left = g.n - column0 - Tile::place_in_line();
#pragma unroll
    for (int i = 0; i < Tile::kLinesOfA; ++i) {
      if (Tile::line_of_a(i) >= g.m - row0) continue;
      auto* c = reinterpret_cast<Entry*>(g.c + (row0 + Tile::line_of_a(i)) * g.ldc + column0) +
                Tile::place_in_line();
      Entry old[kInARow] = {};
#pragma unroll
      for (int j = 0; j < kInARow; ++j) {
        if (epilogue.reads_c() && 4 * j < columns_left) old[j] = c[4 * j];
      }
      epilogue.with_cheapest_form([&](auto finish) {
#pragma unroll
        for (int j = 0; j < kInARow; ++j) {
          const auto part = [&](int which) {
            const Pair<double> sums = totals.pairs[i * Tile::kLinesOfB + j / 2 * 2 + which];
            return static_cast<Real>(j % 2 == 0 ? sums.first : sums.second);
          };
          T entry(old[j].first, old[j].second);
          finish(T(part(0), part(1)), entry);
          gemmlab::store_two_if(4 * j < columns_left, &c[4 * j].first, entry.real, entry.imag);
        }
      });
    }
  }
};

}  // namespace as_real
