// The work of one block of matmul_batched: the same tile of C, in each of several matrices.
#pragma once

#include "../tiles/batch_grid.hpp"
#include "../tiles/lines.hpp"

namespace batched {

inline constexpr int kThreads = 128;

// The unit in which values are loaded and stored.
template <class T>
struct alignas(std::min<std::size_t>(16, 4 * sizeof(T))) Quad {
  T at[4];
};

// The same while it is on its way. Two 16-bit values then stay in one register, as parting them
// would have to wait for their load.
template <class T>
using QuadBits = std::conditional_t<gemmlab::kIs16Bit<T>, std::uint64_t, Quad<T>>;

// Only the first `present` values exist. An operand need not be aligned.
template <class T>
__device__ inline bool is_whole_quad(const T* place, int present) {
  return present >= 4 && reinterpret_cast<std::uintptr_t>(place) % alignof(Quad<T>) == 0;
}

template <class T>
__device__ inline QuadBits<T> load_quad(const T* from, int present) {
  if (is_whole_quad(from, present)) return *reinterpret_cast<const QuadBits<T>*>(from);
  Quad<T> quad;
#pragma unroll
  for (int i = 0; i < 4; ++i) quad.at[i] = i < present ? from[i] : T(0);
  return std::bit_cast<QuadBits<T>>(quad);
}

template <class T>
__device__ inline void store_quad(const Quad<T>& quad, T* to, int present) {
  if (is_whole_quad(to, present))
    return void(*reinterpret_cast<QuadBits<T>*>(to) = std::bit_cast<QuadBits<T>>(quad));
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (i < present) to[i] = quad.at[i];
  }
}

template <class T>
__device__ inline T* start_of_matrix(const gemmlab::StridedMatrix& operand, std::int64_t index) {
  return operand.is_listed ? static_cast<T*>(static_cast<void* const*>(operand.start)[index])
                           : static_cast<T*>(operand.start) + index * operand.batch_stride;
}

// Each thread has 4 columns of a tile, in 4 or 8 rows. So the smaller the tile, the more matrices a
// block takes, and it always stages 2048 values of each operand.
template <int Side>
struct Form {
  static constexpr int kSide = Side, kRows = Side == 64 ? 8 : 4;
  static constexpr int kAcross = Side / 4, kDown = Side / kRows;
  static constexpr int kMatrices = kThreads / (kAcross * kDown);
  static constexpr int kDepth = 2048 / (kMatrices * Side);
};

// One operand's tiles in shared memory, in the type of the sums. A has k along its rows there, and
// B its columns. The padding puts the threads of one read on different banks.
template <class Sum, class Form, bool KIsInner>
struct Stage {
  static constexpr int kOuter = KIsInner ? Form::kSide : Form::kDepth;
  static constexpr int kQuads = (KIsInner ? Form::kDepth : Form::kSide) / 4;
  static constexpr int kPitch = kQuads + (KIsInner && kQuads > 2 ? 1 : 0);

  __device__ Quad<Sum>& at(int matrix, int outer, int quad) {
    return quads[matrix][outer * kPitch + quad];
  }

  Quad<Sum> quads[Form::kMatrices][kOuter * kPitch + 4];
};

// One thread's part in bringing an operand to its stage. Neighbouring threads take neighbouring
// quads, so matrices that lie one after another are one long read.
template <class T, class Form>
class Carrier {
 public:
  // The operand is seen with its lines, which run along k, as rows.
  __device__ Carrier(const gemmlab::StridedMatrix& operand, int lines_left, int line0)
      : operand_(operand),
        k_is_inner_(!operand.by_columns()),
        lines_left_(lines_left),
        line0_(line0) {}

  __device__ void fetch(std::int64_t first_matrix, int matrices_left, int k0, int k_left) {
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      const auto [matrix, outer, quad] = place(i);
      const int line = k_is_inner_ ? outer : 4 * quad, step = k_is_inner_ ? 4 * quad : outer;
      quads_[i] = {};
      if (matrix >= matrices_left || line >= lines_left_ || step >= k_left) continue;
      quads_[i] = load_quad(start_of_matrix<const T>(operand_, first_matrix + matrix) +
                                (line0_ + line) * operand_.row_stride +
                                (k0 + step) * operand_.column_stride,
                            k_is_inner_ ? k_left - step : lines_left_ - line);
    }
  }

  template <class Sum, bool KIsInner>
  __device__ void publish(Stage<Sum, Form, KIsInner>& stage) const {
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      const auto [matrix, outer, quad] = place(i);
      const auto own = std::bit_cast<Quad<T>>(quads_[i]);
      const Quad<Sum> sums{{own.at[0], own.at[1], own.at[2], own.at[3]}};
      if (k_is_inner_ == KIsInner) {
        stage.at(matrix, outer, quad) = sums;
        continue;
      }
#pragma unroll
      for (int j = 0; j < 4; ++j)
        stage.at(matrix, 4 * quad + j, outer / 4).at[outer % 4] = sums.at[j];
    }
  }

 private:
  static constexpr unsigned kOfATile = Form::kSide * Form::kDepth / 4;
  static constexpr int kOwn = Form::kMatrices * kOfATile / kThreads;

  struct Place {
    int matrix, outer, quad;
  };

  [[nodiscard]] __device__ Place place(int i) const {
    constexpr unsigned kAlongK = Form::kDepth / 4, kAcrossLines = Form::kSide / 4;
    const unsigned number = threadIdx.x + i * kThreads, within = number % kOfATile;
    return {static_cast<int>(number / kOfATile),
            static_cast<int>(k_is_inner_ ? within / kAlongK : within / kAcrossLines),
            static_cast<int>(k_is_inner_ ? within % kAlongK : within % kAcrossLines)};
  }

  const gemmlab::StridedMatrix& operand_;
  bool k_is_inner_;
  int lines_left_, line0_;
  QuadBits<T> quads_[kOwn] = {};
};

// One thread's sums.
template <class Sum, class Form>
struct Sums {
  int matrix = static_cast<int>(threadIdx.x / (Form::kAcross * Form::kDown));
  int y = static_cast<int>(threadIdx.x / Form::kAcross % Form::kDown);
  int x = static_cast<int>(threadIdx.x % Form::kAcross);
  Quad<Sum> rows[Form::kRows] = {};

  __device__ void multiply(Stage<Sum, Form, true>& a, Stage<Sum, Form, false>& b, int steps) {
#pragma unroll 1
    for (int quad = 0; 4 * quad < steps; ++quad) {
      Quad<Sum> right[4];
#pragma unroll
      for (int step = 0; step < 4; ++step) right[step] = b.at(matrix, 4 * quad + step, x);
#pragma unroll
      for (int i = 0; i < Form::kRows; ++i) {
        const Quad<Sum> left = a.at(matrix, y + i * Form::kDown, quad);
#pragma unroll
        for (int term = 0; term < 16; ++term)
          rows[i].at[term % 4] += left.at[term / 4] * right[term / 4].at[term % 4];
      }
    }
  }

  // `c` is at the tile's corner, and has so many rows and columns left. The loop is rolled, as the
  // code of the activations is long, so the rows take turns in the first place.
  template <class Out, class Epilogue>
  __device__ void store(Out* c, std::int64_t pitch, int rows_left, int columns_left,
                        const Epilogue& epilogue) {
    const int present = columns_left - 4 * x;
#pragma unroll 1
    for (int row = y; row < min(rows_left, Form::kSide); row += Form::kDown) {
      Out* place = c + row * pitch + 4 * x;
      auto entries = std::bit_cast<Quad<Out>>(epilogue.reads_c() ? load_quad(place, present)
                                                                 : QuadBits<Out>{});
      if (epilogue.fusion.does_anything()) {
#pragma unroll
        for (int j = 0; j < 4; ++j) {
          if (j < present) epilogue(rows[0].at[j], entries.at[j], row, 4 * x + j);
        }
      } else {
#pragma unroll
        for (int j = 0; j < 4; ++j) epilogue(rows[0].at[j], entries.at[j]);
      }
      store_quad(entries, place, present);
#pragma unroll
      for (int i = 1; i < Form::kRows; ++i) rows[i - 1] = rows[i];
    }
  }
};

}  // namespace batched
