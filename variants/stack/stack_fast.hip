// Compiled for one shape. Each warp takes a range of the stack, and keeps C in registers for as
// long as the entries share it. No value is used by two warps of a block, so there is no shared
// memory and no barrier: operands go from global memory into a ring of registers, and each register
// is refilled for a later entry as soon as it has been used.
#include <gemmlab/stack.hpp>

#include "warp_product.hpp"

namespace {

using gemmlab::StackEntry;
using Size = gemmlab::CompiledShape<23, 23, 23>;
// How many values a lane may have in flight.
using Ahead = gemmlab::Compiled<"ahead", 32>;

constexpr int kThreads = 64;

// The ring holds kSlab steps of each of kEntries entries: several small products, or a part of one.
template <class Product, int Values>
struct RingSize {
  static constexpr int kRoom = std::max(1, Values / (Product::kRowTiles + Product::kColumnTiles));
  static constexpr int kSlabs = gemmlab::ceil_div(Product::kSteps, kRoom);
  static constexpr int kSlab = gemmlab::ceil_div(Product::kSteps, kSlabs);
  static constexpr int kEntries = std::clamp(kRoom / Product::kSteps, 1, 4);
};

template <class T, class Unit, int Values>
__global__ void __launch_bounds__(kThreads) stack_fast(gemmlab::Stack<T> s, int group) {
  using Product = stacks::WarpProduct<T, Unit, Size>;
  using Ring = RingSize<Product, Values>;
  const unsigned warp = blockIdx.x * (kThreads / Unit::kLanes) + threadIdx.x / Unit::kLanes;
  const int first = static_cast<int>(warp / Product::kParts) * group;
  const int end = first + group < s.size ? first + group : s.size;
  if (first >= end) return;
  // Offsets count from 1, so zeros can stand for no entry.
  const auto entry_at = [&](int at) { return at < end ? s.entries[at] : StackEntry{}; };

  // ---- Fill the ring.
  Product product(s, static_cast<int>(warp % Product::kParts));
  StackEntry now[Ring::kEntries];
  typename Product::Operands ring[Ring::kEntries][Ring::kSlab];
#pragma unroll
  for (int e = 0; e < Ring::kEntries; ++e) {
    now[e] = entry_at(first + e);
#pragma unroll
    for (int step = 0; step < Ring::kSlab; ++step) product.load(ring[e][step], now[e], step);
  }

  // ---- Go round it.
  int c = now[0].c;
  for (int at = first; at < end; at += Ring::kEntries) {
#pragma unroll
    for (int e = 0; e < Ring::kEntries; ++e) {
      if (now[e].c == 0) break;
      const StackEntry next = entry_at(at + Ring::kEntries + e);
      if (now[e].c != c) product.flush(c);
      c = now[e].c;
#pragma unroll 1
      for (int slab = 1; slab <= Ring::kSlabs; ++slab) {
        const bool is_last = slab == Ring::kSlabs;
        const StackEntry source = is_last ? next : now[e];
#pragma unroll
        for (int step = 0; step < Ring::kSlab; ++step) {
          product.multiply(ring[e][step]);
          product.load(ring[e][step], source, (is_last ? 0 : slab * Ring::kSlab) + step);
        }
      }
      now[e] = next;
    }
  }
  product.flush(c);
}

template <class T, class Unit>
gemmlab::Launch<gemmlab::Stack<T>> launch_on(const char* unit, const gemmlab::Params& params) {
  if constexpr (!Unit::kIsCompiled) {
    throw gemmlab::Declined(std::string("this build has no ") + unit);
  } else {
    constexpr std::int64_t kParts = stacks::WarpProduct<T, Unit, Size>::kParts;
    constexpr int kWarps = kThreads / Unit::kLanes;
    const auto kernel = Ahead::select(
        params, [](auto values) { return stack_fast<T, Unit, decltype(values)::value>; });
    // By default all warps are resident at once, so they end together and flush the least.
    int resident = 0;
    gemmlab::check(hipOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, kThreads, 0));
    const int size = params["stack_size"];
    const auto even_share = static_cast<int>(gemmlab::ceil_div(
        size * kParts, std::max(1, resident) * kWarps * gemmlab::multiprocessors()));
    const int group = std::min(size, params["group"] != 0 ? params["group"] : even_share);
    const auto blocks =
        static_cast<unsigned>(gemmlab::ceil_div(gemmlab::ceil_div(size, group) * kParts, kWarps));
    return {[=](const gemmlab::Stack<T>& s, hipStream_t stream) {
              hipLaunchKernelGGL(kernel, blocks, kThreads, 0, stream, s, group);
            },
            [=] { return gemmlab::Fields{{"unit", unit}, {"group", group}}; }};
  }
}

template <class T>
gemmlab::Variant<gemmlab::Stack<T>> variant() {
  return {{.name = "stack_fast",
           .summary = "Compiled for the shape; C in registers across a run",
           .params = {Ahead::param(), {"group", 0}, {"matrix", 1}},
           .built_for = Size::kSizes},
          [](const gemmlab::Shape&, const gemmlab::Params& params) {
            const std::string arch = params["matrix"] != 0 ? gemmlab::device_arch() : "";
            if (gemmlab::is_among(arch, gemmlab::archs_with_mma_f64()))
              return launch_on<T, stacks::MmaUnit>("mma", params);
            if (gemmlab::is_among(arch, gemmlab::archs_with_mfma_f64()))
              return launch_on<T, stacks::MfmaUnit>("mfma", params);
            return launch_on<T, stacks::VectorUnit<T>>("vector", params);
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
