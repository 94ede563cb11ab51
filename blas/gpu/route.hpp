// How one shape is multiplied: by matmul_auto's choice, around it the copies that misaligned
// operands need, and in parts if that lets a faster kernel's workspace fit.
#pragma once

#include <array>
#include <tuple>
#include <utility>

#include "../../variants/gemm/auto/choice.hpp"
#include "scaled_copy.hpp"

namespace gemmlab::blas {

// The kernels load this many bytes at once from the start of an operand.
inline constexpr std::uintptr_t kOperandAlignment = 16;

// All that a route depends on. C is row-major.
struct RouteKey {
  LayoutShape shape;
  std::array<bool, 3> is_misaligned;  // A, B and C
  bool is_native;
  std::size_t most_bytes;
  int multiprocessors;
  char* workspace = nullptr;  // without it, a route that needs bytes can only be measured

  [[nodiscard]] auto tied() const {
    return std::tie(shape.m, shape.n, shape.k, shape.lda, shape.ldb, shape.ldc, shape.layout,
                    is_misaligned, is_native, most_bytes, multiprocessors, workspace);
  }
  bool operator<(const RouteKey& other) const { return tied() < other.tied(); }
};

template <class T>
struct Route : automatic::Choice<T, T> {
  std::size_t bytes = 0;
  bool was_cramped = false;  // a faster way needed more than the key allows
  int parts = 1;
  const char* refusal = nullptr;  // why the call is left to the vendor's library
};

// While it lives, this thread's factories plan for the key's multiprocessors, and get their
// workspaces from the key's, one after another.
class Lending {
 public:
  explicit Lending(const RouteKey& key)
      : own_{[this, key](std::size_t wanted) { return lend(key, wanted); }, key.multiprocessors} {}
  Lending(const Lending&) = delete;
  Lending& operator=(const Lending&) = delete;
  ~Lending() { allotment() = outer_; }

  std::size_t bytes = 0;
  bool has_refused = false;

 private:
  void* lend(const RouteKey& key, std::size_t wanted) {
    constexpr std::size_t kAlignment = 1024;
    alignas(kAlignment) static char never_used[1];
    const std::size_t start = bytes;
    if (round_up(wanted, kAlignment) > key.most_bytes - start) {
      has_refused = true;
      return nullptr;
    }
    bytes += round_up(wanted, kAlignment);
    return key.workspace != nullptr ? key.workspace + start : never_used;
  }

  Allotment own_;
  const Allotment* outer_ = std::exchange(allotment(), &own_);
};

// An operand where it is, or else an aligned place for it in the workspace.
template <class T>
struct AlignedPlace {
  AlignedPlace(bool is_misaligned, int its_rows, int its_columns, std::int64_t given_pitch,
               bool by_columns)
      : rows(by_columns ? its_columns : its_rows),
        columns(by_columns ? its_rows : its_columns),
        pitch(is_misaligned ? round_up<std::int64_t>(columns, 128 / sizeof(T)) : given_pitch),
        copy(is_misaligned ? workspace<T>(rows * pitch).get() : nullptr) {}

  const T* filled_from(const T* given, std::int64_t given_pitch, hipStream_t stream) const {
    if (copy == nullptr) return given;
    queue<T>({copy, pitch, given, given_pitch, rows, columns}, stream);
    return copy;
  }

  [[nodiscard]] double copying_cycles() const {
    constexpr double kLaunch = 4000;
    if (copy == nullptr) return 0;
    return kLaunch + models::Card::current().copying_cycles(2.0 * sizeof(T) * rows * columns);
  }

  int rows, columns;  // as it lies in memory
  std::int64_t pitch;
  T* copy;
};

template <class T>
automatic::Choice<T, T> choice_on_aligned_places(const RouteKey& key) {
  const LayoutShape& shape = key.shape;
  const GemmLayout layout = shape.layout;
  const AlignedPlace<T> a(key.is_misaligned[0], shape.m, shape.k, shape.lda, layout.a_by_columns);
  const AlignedPlace<T> b(key.is_misaligned[1], shape.k, shape.n, shape.ldb, layout.b_by_columns);
  const AlignedPlace<T> c(key.is_misaligned[2], shape.m, shape.n, shape.ldc, false);
  automatic::Choice<T, T> choice = automatic::choose<T, T>(
      {{shape.m, shape.n, shape.k, a.pitch, b.pitch, c.pitch}, layout}, key.is_native);
  const double copying = a.copying_cycles() + b.copying_cycles() + 2 * c.copying_cycles();
  choice.cycles += copying;
  choice.worst_cycles += copying;
  choice.launch.run = [=, run = choice.launch.run](const LayoutGemm<T>& g, hipStream_t stream) {
    if (g.beta != 0) c.filled_from(g.c, g.ldc, stream);
    run({g.m, g.n, g.k, g.alpha, g.beta, a.filled_from(g.a, g.lda, stream),
         b.filled_from(g.b, g.ldb, stream), c.copy != nullptr ? c.copy : g.c, a.pitch, b.pitch,
         c.pitch, layout},
        stream);
    if (c.copy != nullptr) queue<T>({g.c, g.ldc, c.copy, c.pitch, g.m, g.n}, stream);
  };
  return choice;
}

template <class T>
Route<T> route_in_one_piece(const RouteKey& key) {
  Lending lending(key);
  try {
    const automatic::Choice<T, T> choice = choice_on_aligned_places<T>(key);
    return {choice, lending.bytes, lending.has_refused};
  } catch (const Declined&) {
    // It needs neither alignment nor a workspace.
    return {{{"matmul_naive"}, launch_of<LayoutGemm<T>>("matmul_naive", key.shape)}, 0, true};
  }
}

// The part of a product that has `size` of its m, n or k, from `start` on.
template <class T>
LayoutGemm<T> part_of(LayoutGemm<T> g, int Shape::* side, int start, int size) {
  if (side == &Shape::m) return rows_of(g, start, size);
  if (side == &Shape::n) return rows_of(g.transposed(), start, size).transposed();
  g.k = size;
  g.a = &g.a_at(0, start);
  g.b = &g.b_at(start, 0);
  if (start > 0) g.beta = 1;
  return g;
}

// The halves of the longest side run one after the other, in the same workspace.
template <class T>
Route<T> route_for(const RouteKey& key) {
  // Halves are whole tiles, so they are aligned as the whole is. Small ones would not fill a card.
  constexpr int kTileSide = 256, kShortestSideToHalve = 2048;
  Route<T> whole = route_in_one_piece<T>(key);
  const auto longest = std::ranges::max({&Shape::m, &Shape::n, &Shape::k}, {},
                                        [&](int Shape::* member) { return key.shape.*member; });
  const int side = key.shape.*longest;
  if (!whole.was_cramped || side < kShortestSideToHalve || key.most_bytes == 0) return whole;

  const int cut = round_up(side / 2, kTileSide);
  const auto half = [&](int size) {
    RouteKey halved = key;
    halved.shape.*longest = size;
    return route_for<T>(halved);
  };
  const Route<T> first = half(cut);
  const Route<T> second = side == 2 * cut ? first : half(side - cut);
  Route<T> both{first, std::max(first.bytes, second.bytes), first.was_cramped,
                first.parts + second.parts};
  both.cycles += second.cycles;
  both.worst_cycles += second.worst_cycles;
  const bool is_better = std::isinf(whole.cycles) ? !both.was_cramped : both.cycles < whole.cycles;
  if (!is_better) return whole;
  // Shared, so that deep halving does not copy its launches over and over.
  const auto halves = std::make_shared<std::array<Launch<LayoutGemm<T>>, 2>>(
      std::array{first.launch, second.launch});
  both.launch.run = [=](const LayoutGemm<T>& g, hipStream_t stream) {
    (*halves)[0].run(part_of(g, longest, 0, cut), stream);
    (*halves)[1].run(part_of(g, longest, cut, side - cut), stream);
  };
  return both;
}

}  // namespace gemmlab::blas
