// NVIDIA's WMMA interface for the host compiler. Loads and stores move 16 bytes a lane. The
// warp meets before and after each, which does not order memory as __syncwarp would.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "fragments.hpp"

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t : std::uint8_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}  // namespace precision

// To the nearest, and away from zero on a tie.
inline float __float_to_tf32(float value) {
  return std::bit_cast<float>((std::bit_cast<unsigned>(value) + 0x1000) & ~0x1FFFU);
}

template <class Use, int M, int N, int K, class T, class Order = void>
struct fragment {
  using element_type = T;
  using storage_element_type = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;
  static constexpr bool kIsB = std::is_same_v<Use, matrix_b>;  // and so transposed
  static constexpr int kRows = kIsB ? N : M, kColumns = std::is_same_v<Use, accumulator> ? N : K;
  static constexpr int num_elements = kRows * kColumns / gemmlab::cpu::kWarpLanes;
  static constexpr int num_storage_elements = num_elements;

  storage_element_type x[num_elements];
};

namespace detail {

using gemmlab::cpu::kWarpLanes;

// A fragment's matrix as it lies in memory, cut into chunks that the lanes take in turn.
template <class Fragment, bool ColumnIsInner>
struct InMemory {
  using T = typename Fragment::storage_element_type;
  using Layout = gemmlab::cpu::FragmentLayout<Fragment::kRows, Fragment::kColumns>;
  static constexpr int kInner = ColumnIsInner ? Fragment::kColumns : Fragment::kRows;
  static constexpr int kChunkValues = std::min<int>(kInner, 16 / sizeof(T));
  static constexpr int kChunks = Fragment::kRows * Fragment::kColumns / kChunkValues;
  using Chunk = gemmlab::cpu::Chunk<kChunkValues * sizeof(T)>;
  using Share = std::array<Chunk, (kChunks + kWarpLanes - 1) / kWarpLanes>;

  static std::size_t offset_of(int chunk, std::size_t pitch) {
    return chunk * kChunkValues / kInner * pitch + chunk * kChunkValues % kInner;
  }

  static void load(Fragment& to, const T* from, unsigned pitch) {
    const std::uint64_t warp = gemmlab::cpu::lanes_of_warp();
    const int lane = gemmlab::cpu::meet(0, warp).lane % kWarpLanes;
    Share share{};
    for (int chunk = lane; chunk < kChunks; chunk += kWarpLanes)
      share[chunk / kWarpLanes] = *reinterpret_cast<const Chunk*>(from + offset_of(chunk, pitch));
    take_values(to, gemmlab::cpu::meet(share, warp));
  }

  static void store(T* to, const Fragment& from, unsigned pitch) {
    const std::uint64_t warp = gemmlab::cpu::lanes_of_warp();
    const gemmlab::cpu::Meeting wave = gemmlab::cpu::meet(from, warp);
    for (int chunk = wave.lane % kWarpLanes; chunk < kChunks; chunk += kWarpLanes)
      *reinterpret_cast<Chunk*>(to + offset_of(chunk, pitch)) = chunk_from(wave, chunk);
    gemmlab::cpu::meet(0, warp);
  }

 private:
  GEMMLAB_UNWATCHED_ static void take_values(Fragment& to, const gemmlab::cpu::Meeting& wave) {
    const int lane = wave.lane % kWarpLanes;
    for (int value = 0; value < Fragment::num_elements; ++value) {
      const int row = Layout::row(lane, value);
      const int column = Layout::column(lane, value);
      const int place = ColumnIsInner ? row * kInner + column : column * kInner + row;
      const int chunk = place / kChunkValues;
      const T* share = &wave.at<T>(wave.lane - lane + chunk % kWarpLanes);
      to.x[value] = share[chunk / kWarpLanes * kChunkValues + place % kChunkValues];
    }
  }

  GEMMLAB_UNWATCHED_ static Chunk chunk_from(const gemmlab::cpu::Meeting& wave, int chunk) {
    std::array<T, kChunkValues> values;
    for (int i = 0; i < kChunkValues; ++i) {
      const int place = chunk * kChunkValues + i;
      const int row = ColumnIsInner ? place / kInner : place % kInner;
      const int column = ColumnIsInner ? place % kInner : place / kInner;
      const int lane = wave.lane / kWarpLanes * kWarpLanes + row % 8 * 4 + column % 8 / 2;
      values[i] =
          wave.at<Fragment>(lane).x[(column / 8 * Fragment::kRows / 8 + row / 8) * 2 + column % 2];
    }
    return std::bit_cast<Chunk>(values);
  }
};

// The tensor cores ignore the digits of a float that TF32 lacks.
template <class Fragment>
Fragment as_multiplied(Fragment operand) {
  if constexpr (std::is_same_v<typename Fragment::element_type, precision::tf32>) {
    for (float& value : operand.x)
      value = std::bit_cast<float>(std::bit_cast<unsigned>(value) & ~0x1FFFU);
  }
  return operand;
}

}  // namespace detail

template <class Use, int M, int N, int K, class T, class Order>
void fill_fragment(fragment<Use, M, N, K, T, Order>& to,
                   typename fragment<Use, M, N, K, T, Order>::storage_element_type value) {
  for (auto& entry : to.x) entry = value;
}

template <class Use, int M, int N, int K, class T, class Order>
  requires(!std::is_same_v<Use, accumulator>)
void load_matrix_sync(fragment<Use, M, N, K, T, Order>& to,
                      const typename fragment<Use, M, N, K, T, Order>::storage_element_type* from,
                      unsigned pitch) {
  using Fragment = fragment<Use, M, N, K, T, Order>;
  detail::InMemory<Fragment, std::is_same_v<Order, row_major> != Fragment::kIsB>::load(to, from,
                                                                                       pitch);
}

template <int M, int N, int K, class T>
void load_matrix_sync(fragment<accumulator, M, N, K, T>& to, const std::type_identity_t<T>* from,
                      unsigned pitch, layout_t order) {
  using Fragment = fragment<accumulator, M, N, K, T>;
  order == mem_row_major ? detail::InMemory<Fragment, true>::load(to, from, pitch)
                         : detail::InMemory<Fragment, false>::load(to, from, pitch);
}

template <int M, int N, int K, class T>
void store_matrix_sync(std::type_identity_t<T>* to, const fragment<accumulator, M, N, K, T>& from,
                       unsigned pitch, layout_t order) {
  using Fragment = fragment<accumulator, M, N, K, T>;
  order == mem_row_major ? detail::InMemory<Fragment, true>::store(to, from, pitch)
                         : detail::InMemory<Fragment, false>::store(to, from, pitch);
}

// Sums in FP16 are rounded once for each instruction.
template <int M, int N, int K, class D, class T, class OrderOfA, class OrderOfB, class C>
void mma_sync(fragment<accumulator, M, N, K, D>& d,
              const fragment<matrix_a, M, N, K, T, OrderOfA>& a,
              const fragment<matrix_b, M, N, K, T, OrderOfB>& b,
              const fragment<accumulator, M, N, K, C>& c, bool /*saturates*/ = false) {
  std::conditional_t<sizeof(D) == 2, float, D> sums[M * N / detail::kWarpLanes];
  for (int i = 0; i < c.num_elements; ++i) sums[i] = c.x[i];
  gemmlab::cpu::multiply_fragments<M, N, K>(sums, detail::as_multiplied(a).x,
                                            detail::as_multiplied(b).x);
  for (int i = 0; i < d.num_elements; ++i) d.x[i] = sums[i];
}

}  // namespace nvcuda::wmma
// NOLINTEND(readability-identifier-naming)
