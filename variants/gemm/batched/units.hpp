// What multiplies the tiles in shared memory. A unit is kLanes threads, which take one part of a
// tile at a time.
#pragma once

#include <gemmlab/instructions/load_matrix.hpp>

#include "copies.hpp"

namespace batched {

template <class T>
struct Part {
  const T *a, *b;  // at its first row, and at its first column
  gemmlab::SumOf<T>* sums;
  int rows_left, columns_left;  // of the tile
  int steps;                    // of k
  int matrices, apart;          // It is the same part of so many matrices, which are so many apart.
  bool adds;                    // to the sums of earlier steps

  template <class Visit>
  __device__ __forceinline__ void for_each_matrix(const Plan& plan, Visit visit) const {
    Part one = *this;
#pragma unroll 1
    for (; one.matrices > 0; one.matrices -= apart) {
      visit(one);
      one.a += apart * plan.a.matrix_step;
      one.b += apart * plan.b.matrix_step;
      one.sums += apart * plan.sums.matrix_step;
    }
  }
};

// Plain arithmetic, for any type and device. The two lanes take the rows in turn, which lets them
// share their reads of B.
template <class T>
struct PlainUnit {
  static constexpr int kLanes = 2;
  static constexpr Needs kNeeds{kLanes, 8, 4, true};

  __device__ static void multiply(const Plan& plan, const Part<T>& part) {
    part.for_each_matrix(plan, [&](const Part<T>& one) { multiply_one(plan, one); });
  }

 private:
  __device__ static void multiply_one(const Plan& plan, const Part<T>& part) {
    using Sum = gemmlab::SumOf<T>;
    using Quad = EntryRun<Sum, 4>;
    const auto read = [](const T* from) {
      const auto own = *reinterpret_cast<const EntryRun<T, 4>*>(from);
      return Quad{{own.at[0], own.at[1], own.at[2], own.at[3]}};
    };
    const int a_pitch = plan.a.row_step, b_pitch = plan.b.row_step,
              lane = static_cast<int>(threadIdx.x % 2);
    const auto place = [&](int i) -> Quad& {
      return *reinterpret_cast<Quad*>(part.sums + (2 * i + lane) * plan.sums.line_step);
    };
    Quad rows[4] = {};
    if (part.adds) {
#pragma unroll
      for (int i = 0; i < 4; ++i) rows[i] = place(i);
    }
    const T *a = part.a + lane * a_pitch, *b = part.b;
#pragma unroll 1
    for (int step = 0; step < part.steps; step += 4, a += 4, b += 4 * b_pitch) {
      Quad right[4];
#pragma unroll
      for (int j = 0; j < 4; ++j) right[j] = read(b + j * b_pitch);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const Quad left = read(a + 2 * i * a_pitch);
#pragma unroll
        for (int term = 0; term < 16; ++term)
          rows[i].at[term % 4] += left.at[term / 4] * right[term / 4].at[term % 4];
      }
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) store_run(&place(i), rows[i]);
  }
};

// A warp on NVIDIA's tensor cores. It takes two squares of 16 x 16. A half of a square that does
// not exist is read from the other half, and is not stored.
template <class T>
struct TensorUnit {
  static constexpr int kLanes = gemmlab::nvidia::kWarp;
  static constexpr Needs kNeeds{kLanes, 16, 32, false};
  using Sum = gemmlab::SumOf<T>;

  __device__ static void multiply(const Plan& plan, const Part<T>& part) {
    if (part.columns_left > 16) {
      part.for_each_matrix(plan, [&](const Part<T>& one) { multiply_squares<2>(plan, one); });
    } else {
      part.for_each_matrix(plan, [&](const Part<T>& one) { multiply_squares<1>(plan, one); });
    }
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x % kLanes); }

  template <int Squares>
  __device__ static void multiply_squares(const Plan& plan, const Part<T>& part) {
    Sum sums[2 * Squares][4] = {};
    const auto for_each_pair = [&](auto visit) {
      Sum* first = part.sums + lane() / 4 * plan.sums.line_step + lane() % 4 * 2;
#pragma unroll
      for (int i = 0; i < 4 * Squares; ++i) {
        if ((i % 2 == 0 || part.rows_left > 8) &&
            (i < 4 * Squares - 2 || part.columns_left > i / 2 * 8))
          visit(first + i % 2 * 8 * plan.sums.line_step + i / 2 * 8, &sums[i / 2][i % 2 * 2]);
      }
    };
    if (part.adds) {
      for_each_pair([](const Sum* staged, Sum* own) {
        const auto pair = *reinterpret_cast<const EntryRun<Sum, 2>*>(staged);
        own[0] = pair.at[0];
        own[1] = pair.at[1];
      });
    }
    add_terms(plan, part, sums);
    for_each_pair(
        [](Sum* staged, const Sum* own) { store_run(staged, EntryRun<Sum, 2>{{own[0], own[1]}}); });
  }

  template <int Count>
  __device__ static void add_terms(const Plan& plan, const Part<T>& part,
                                   double (&sums)[Count][4]) {
    const int along_a = plan.a.column_step, along_b = plan.b.row_step;
    const int lower = part.rows_left > 8 ? 8 * plan.a.row_step : 0;
    const T* a = part.a + lane() / 4 * plan.a.row_step + lane() % 4 * along_a;
    const T* b = part.b + lane() / 4 * plan.b.column_step + lane() % 4 * along_b;
#pragma unroll 1
    for (int step = 0; step < part.steps; step += 8, a += 8 * along_a, b += 8 * along_b) {
      const double rows[] = {a[0], a[lower], a[4 * along_a], a[4 * along_a + lower]};
#pragma unroll
      for (int j = 0; j < Count; ++j) {
        if (j == Count - 1 && part.columns_left <= 8 * j) break;
        const T* columns = b + 8 * j * plan.b.column_step;
        gemmlab::nvidia::mma_f64_16x8x8(sums[j], rows, {columns[0], columns[4 * along_b]});
      }
    }
  }

  // Reads 16 lines by 16 steps of k, in the order that mma.sync needs for A.
  class Reader {
   public:
    __device__ Reader(const T* corner, int line_step, int k_step, bool has_second_half)
        : k_step_(k_step),
          row_(corner + (has_second_half ? lane() & 8 : 0) * line_step + lane() / 16 * 8 * k_step +
               lane() % 8 * max(line_step, k_step)) {}

    // If only 8 steps are left, the others become zeros.
    __device__ void read_next(unsigned (&registers)[4], bool has_16_steps) {
      const T* row = row_ + (has_16_steps ? 0 : -lane() / 16 * 8 * k_step_);
      k_step_ == 1 ? gemmlab::nvidia::load_matrices<false>(registers, row)
                   : gemmlab::nvidia::load_matrices<true>(registers, row);
      if (!has_16_steps) registers[2] = registers[3] = 0;
      row_ += 16 * k_step_;
    }

   private:
    int k_step_;
    const T* row_;
  };

  template <int Count>
  __device__ static void add_terms(const Plan& plan, const Part<T>& part, float (&sums)[Count][4]) {
    const auto square_of_b = [&](int column) {
      return Reader(part.b + column * plan.b.column_step, plan.b.column_step, plan.b.row_step,
                    part.columns_left > column + 8);
    };
    Reader a(part.a, plan.a.row_step, plan.a.column_step, part.rows_left > 8);
    Reader b[] = {square_of_b(0), square_of_b(16)};
    const auto add_next = [&](bool has_16_steps) {
      unsigned rows[4], columns[4];
      a.read_next(rows, has_16_steps);
#pragma unroll
      for (int j = 0; j < Count; j += 2) {
        b[j / 2].read_next(columns, has_16_steps);
        gemmlab::nvidia::mma_16x8x16<T>(sums[j], rows, {columns[0], columns[2]});
        gemmlab::nvidia::mma_16x8x16<T>(sums[j + 1], rows, {columns[1], columns[3]});
      }
    };
    int left = part.steps;
#pragma unroll 1
    for (; left > 8; left -= 16) add_next(true);
    if (left > 0) add_next(false);
  }
};

}  // namespace batched
