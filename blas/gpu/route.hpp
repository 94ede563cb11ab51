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
  Product planned;
  std::array<bool, 3> is_misaligned;  // A, B and C
  bool is_native;
  std::size_t most_bytes;
  int multiprocessors;
  char* workspace = nullptr;  // without it, a route that needs bytes can only be measured

  auto operator<=>(const RouteKey&) const = default;
};

struct Route : automatic::Choice {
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
  AlignedPlace(bool is_misaligned, const StridedMatrix& given, int its_rows, int its_columns)
      : rows(its_rows), columns(its_columns) {
    if (!is_misaligned) return;
    const bool by_columns = given.by_columns();
    const auto pitch = round_up<std::int64_t>(by_columns ? rows : columns, 128 / sizeof(T));
    copy = given.moved_to(workspace<T>((by_columns ? columns : rows) * pitch).get(), pitch);
  }

  [[nodiscard]] StridedMatrix place_of(const StridedMatrix& given) const {
    return copy.start != nullptr ? copy : given;
  }

  void fill_from(const StridedMatrix& given, hipStream_t stream) const {
    if (copy.start != nullptr) queue_copy<T>(copy, given, rows, columns, stream);
  }

  [[nodiscard]] double copying_cycles() const {
    if (copy.start == nullptr) return 0;
    return models::Card::current().pass_cycles(2.0 * sizeof(T) * rows * columns);
  }

  int rows, columns;
  StridedMatrix copy;  // with no start, if there is none
};

template <class T>
automatic::Choice choice_on_aligned_places(const RouteKey& key) {
  const Product& planned = key.planned;
  const AlignedPlace<T> a(key.is_misaligned[0], planned.a, planned.m, planned.k);
  const AlignedPlace<T> b(key.is_misaligned[1], planned.b, planned.k, planned.n);
  const AlignedPlace<T> c(key.is_misaligned[2], planned.c, planned.m, planned.n);
  const auto aligned = [=](Product product) {
    product.a = a.place_of(product.a);
    product.b = b.place_of(product.b);
    product.c = c.place_of(product.c);
    return product;
  };
  automatic::Choice choice = automatic::choose<T>(aligned(planned), key.is_native);
  const double copying = a.copying_cycles() + b.copying_cycles() + 2 * c.copying_cycles();
  choice.cycles += copying;
  choice.worst_cycles += copying;
  choice.launch.run = [=, run = choice.launch.run](const Product& product, hipStream_t stream) {
    if (product.reads_c()) c.fill_from(product.c, stream);
    a.fill_from(product.a, stream);
    b.fill_from(product.b, stream);
    run(aligned(product), stream);
    if (c.copy.start != nullptr) queue_copy<T>(product.c, c.copy, product.m, product.n, stream);
  };
  return choice;
}

// It needs neither alignment nor a workspace.
template <class T>
automatic::Choice last_resort(const Product& planned, const char* real_kernel = "matmul_batched") {
  if constexpr (kIsComplex<T>) {
    return automatic::plain_complex<T>();
  } else {
    return {{real_kernel}, launch_of(real_kernel, planned)};
  }
}

template <class T>
Route route_in_one_piece(const RouteKey& key) {
  Lending lending(key);
  try {
    const automatic::Choice choice = choice_on_aligned_places<T>(key);
    return {choice, lending.bytes, lending.has_refused};
  } catch (const Declined&) {
    return {last_resort<T>(key.planned.unfused(), "matmul_naive"), 0, true};
  }
}

inline bool is_for_batch(const RouteKey& key) {
  return key.planned.batch_count > 1 || key.planned.c.is_listed;
}

// The pointers in a list cannot be seen from the host, so they count as misaligned.
template <class T>
Route route_for_batch(const RouteKey& key) {
  Lending lending(key);
  if (key.planned.c.is_listed || key.is_misaligned != std::array<bool, 3>{})
    return {last_resort<T>(key.planned)};
  const automatic::Choice choice = automatic::choose<T>(key.planned, true);
  return {choice, lending.bytes, lending.has_refused};
}

// The halves of the longest side run one after the other, in the same workspace.
template <class T>
Route unfused_route_for(const RouteKey& key) {
  // Halves are whole tiles, so they are aligned as the whole is. Small ones would not fill a card.
  constexpr int kTileSide = 256, kShortestSideToHalve = 2048;
  if (is_for_batch(key)) return route_for_batch<T>(key);
  Route whole = route_in_one_piece<T>(key);
  const auto longest = std::ranges::max({&Product::m, &Product::n, &Product::k}, {},
                                        [&](int Product::* member) { return key.planned.*member; });
  const int side = key.planned.*longest;
  if (!whole.was_cramped || side < kShortestSideToHalve || key.most_bytes == 0) return whole;

  const int cut = round_up(side / 2, kTileSide);
  const auto half = [&](int size) {
    RouteKey halved = key;
    halved.planned.*longest = size;
    return unfused_route_for<T>(halved);
  };
  const Route first = half(cut);
  const Route second = side == 2 * cut ? first : half(side - cut);
  Route both{first, std::max(first.bytes, second.bytes), first.was_cramped,
             first.parts + second.parts};
  both.cycles += second.cycles;
  both.worst_cycles += second.worst_cycles;
  const bool is_better = std::isinf(whole.cycles) ? !both.was_cramped : both.cycles < whole.cycles;
  if (!is_better) return whole;
  // Shared, so that deep halving does not copy its launches over and over.
  const auto halves =
      std::make_shared<std::array<Launch<Product>, 2>>(std::array{first.launch, second.launch});
  both.launch.run = [=](const Product& product, hipStream_t stream) {
    (*halves)[0].run(product.part(longest, 0, cut), stream);
    (*halves)[1].run(product.part(longest, cut, side - cut), stream);
  };
  return both;
}

// A kernel that does all of the product also applies the bias and the activation. Otherwise a pass
// of its own does, once all parts of k are added.
template <class T>
Route route_for(RouteKey key) {
  if (key.planned.is_fused() && !is_for_batch(key)) {
    if (Route fused = route_in_one_piece<T>(key); !fused.was_cramped) return fused;
  }
  const Product planned = std::exchange(key.planned, key.planned.unfused());
  Route route = unfused_route_for<T>(key);
  if (!planned.is_fused()) return route;
  route.launch =
      with_second_pass<T>(planned, [&](const Product& /*unfused*/) { return route.launch; });
  const Lending lending(key);
  const double pass = models::Card::current().pass_cycles(2.0 * sizeof(T) * planned.m * planned.n);
  route.cycles += pass;
  route.worst_cycles += pass;
  return route;
}

}  // namespace gemmlab::blas
