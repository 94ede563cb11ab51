// Moves a block's tiles between global and shared memory. Neighbouring threads take neighbouring
// runs of entries, so matrices that lie one after another are one long read or write.
#pragma once

#include <gemmlab/entry_run.hpp>
#include <gemmlab/instructions/async_copy.hpp>

#include "plan.hpp"

namespace batched {

using gemmlab::EntryRun;

template <class T>
__device__ inline T* start_of(const Stage& stage) {
  return reinterpret_cast<T*>(gemmlab::dynamic_shared<char>() + stage.first_byte);
}

// Those of the batch that a block has in shared memory.
struct Matrices {
  int first, count;
};

// The compiler would otherwise split some wide stores.
template <class T, int Count>
__device__ inline void store_run(void* to, const EntryRun<T, Count>& run) {
  constexpr int kBytes = sizeof run;
  if constexpr (kBytes % 16 == 0) {
    const auto words = std::bit_cast<EntryRun<unsigned, kBytes / 4>>(run);
#pragma unroll
    for (int i = 0; i < kBytes / 4; i += 4)
      static_cast<uint4*>(to)[i / 4] =
          make_uint4(words.at[i], words.at[i + 1], words.at[i + 2], words.at[i + 3]);
  } else {
    using Bits = std::conditional_t<kBytes == 8, std::uint64_t, EntryRun<T, Count>>;
    *static_cast<Bits*>(to) = std::bit_cast<Bits>(run);
  }
}

// One thread's share of an operand's tile: one run of entries in every 2^lines_shift-th line.
class Share {
 public:
  // The tile starts at this row and column of each matrix.
  __device__ Share(const Stage& stage, int row, int column)
      : stage_(stage),
        offset_(((stage.by_columns ? column : row) + line()) * stage.pitch +
                (stage.by_columns ? row : column) + entry()),
        in_stage_(line() * stage.line_step + entry() * stage.entry_step) {}

  // Starts the copies, from `skipped` entries further on. So many lines and entries of each matrix
  // are left there, and the rest becomes zeros.
  template <class T>
  __device__ __forceinline__ void fetch(Matrices matrices, std::int64_t skipped, int lines_left,
                                        int entries_left) const {
    if (entry() >= stage_.length) return;
    const int own = count(stage_.lines),
              present = entry() < entries_left ? count(min(lines_left, stage_.lines)) : 0;
    const int to_step = stage_.line_step << stage_.lines_shift;
    const std::int64_t from_step = stage_.pitch << stage_.lines_shift;
    for_each_matrix<const T>(matrices, [&](auto width, int matrix, const T* from) {
      using Bits = EntryRun<std::conditional_t<sizeof(T) * width == 2, std::uint16_t, unsigned>,
                            (sizeof(T) * width + 2) / 4>;
      T* to = start_of<T>(stage_) + matrix * stage_.matrix_step + in_stage_;
      from += skipped;
      constexpr int kAtOnce = 4;
      if constexpr (gemmlab::nvidia::kHasAsyncCopies && sizeof(Bits) >= 4) {
#pragma unroll 2
        for (int i = 0; i < own; ++i, to += to_step, from += from_step)
          gemmlab::nvidia::copy_async<sizeof(Bits)>(to, from, i < present ? sizeof(Bits) : 0);
      } else {
#pragma unroll 1
        for (int first = 0; first < own; first += kAtOnce) {
          Bits held[kAtOnce] = {};
#pragma unroll
          for (int i = 0; i < kAtOnce; ++i, from += from_step) {
            if (first + i < present) held[i] = *reinterpret_cast<const Bits*>(from);
          }
#pragma unroll
          for (int i = 0; i < kAtOnce; ++i, to += to_step) {
            if (first + i < own) store_run(to, held[i]);
          }
        }
      }
    });
  }

  // Turns the sums into entries of C. A thread reads only the old values that it has fetched.
  template <class Out, class Sum, class Fusion>
  __device__ __forceinline__ void store(Matrices matrices, const Stage& old, int rows, int columns,
                                        const gemmlab::Epilogue<Sum, Fusion>& epilogue) const {
    if (entry() >= columns) return;
    const int own = count(rows), from_step = stage_.line_step << stage_.lines_shift;
    const std::int64_t to_step = stage_.pitch << stage_.lines_shift;
    for_each_matrix<Out>(matrices, [&](auto width, int matrix, Out* to) {
      const auto rows_with = [&](auto finish) {
        int at = matrix * stage_.matrix_step + in_stage_;
#pragma unroll 1
        for (int i = 0; i < own; ++i, at += from_step, to += to_step) {
          const auto sums =
              *reinterpret_cast<const EntryRun<Sum, width>*>(start_of<Sum>(stage_) + at);
          EntryRun<Out, width> entries = {};
          if (epilogue.reads_c())
            entries = *reinterpret_cast<const EntryRun<Out, width>*>(start_of<Out>(old) + at);
#pragma unroll
          for (int j = 0; j < width; ++j) finish(sums.at[j], entries.at[j], i, j);
          store_run(to, entries);
        }
      };
      if (epilogue.fusion.does_anything()) {
        return rows_with([&](Sum sum, Out& result, int i, int j) {
          epilogue(sum, result, line() + (i << stage_.lines_shift), entry() + j);
        });
      }
      epilogue.with_cheapest_form([&](auto finish) {
        rows_with([&](Sum sum, Out& result, int, int) { finish(sum, result); });
      });
    });
  }

 private:
  [[nodiscard]] __device__ int entry() const {
    return static_cast<int>(threadIdx.x & ((1U << stage_.runs_shift) - 1)) * stage_.width;
  }
  [[nodiscard]] __device__ int line() const {
    return static_cast<int>(threadIdx.x >> stage_.runs_shift & ((1U << stage_.lines_shift) - 1));
  }
  // How many of so many lines are this thread's.
  [[nodiscard]] __device__ int count(int lines) const {
    return ((lines - line() - 1) >> stage_.lines_shift) + 1;
  }

  // Calls visit(width, matrix, first run) for each of this thread's matrices.
  template <class T, int Width = 16 / sizeof(T), class Visit>
  __device__ __forceinline__ void for_each_matrix(Matrices matrices, Visit visit) const {
    if constexpr (Width > 1) {
      if (stage_.width < Width) return for_each_matrix<T, Width / 2>(matrices, visit);
    }
    const int shift = stage_.runs_shift + stage_.lines_shift;
#pragma unroll 1
    for (auto matrix = static_cast<int>(threadIdx.x >> shift); matrix < matrices.count;
         matrix += static_cast<int>(blockDim.x >> shift)) {
      const auto index = static_cast<unsigned>(matrices.first + matrix);
      T* start = Width == 1 && stage_.is_listed
                     ? static_cast<T*>(static_cast<void* const*>(stage_.global)[index])
                     : static_cast<T*>(stage_.global) + index * stage_.batch_stride;
      visit(std::integral_constant<int, Width>(), matrix, start + offset_);
    }
  }

  const Stage& stage_;
  std::int64_t offset_;
  int in_stage_;
};

}  // namespace batched
